load("@ytt:data", "data")

def image(name):
  return "{}/{}:{}".format(data.values.image.registry, name, data.values.image.tag)
end

def hosts(service):
  names = ["{}.{}".format(service.name, data.values.domain)]
  if service.front_door:
    names.append(data.values.domain)
  end
  return names
end

def database_url():
  db = data.values.database
  user = db.name + (":" + db.password if db.password else "")
  return "postgres://%s@%s/%s" % (user, db.host, db.name)
end
