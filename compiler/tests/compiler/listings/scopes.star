load("other.star", "helper", renamed="original")
size = len("builtin")
len = size + 1

def counter(start, *rest, step=1, **options):
  if start:
    both = 1
    one = 1
  else:
    both = 2
  end
  def inner():
    return lambda: start + step
  end
  return [both, one, inner, len, helper(*rest, k=1)]
end
