#@ load("@ytt:data", "data")
#@ load("@ytt:library", "library")
#@ load("@ytt:template", "template")
#@ load("helpers.star", "image")

#@ def settings(service):
name: #@ service.name
image: #@ image(service.name)
port: #@ service.port
replicas: #@ service.replicas
#@ if/end service.uses_database:
secrets: [database]
#@ end

#@ for/end service in data.values.services:
--- #@ template.replace(library.get("service").with_data_values(settings(service)).eval())
