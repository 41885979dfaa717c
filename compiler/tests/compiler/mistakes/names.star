replicas = 1
x = replcas

x = [true, null]

x = data.values

x = later
later = 1

def unused():
  if False: return sum([])
end

x = [n for n in []] + [n]
