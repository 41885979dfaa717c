#@overlay/replce
a: 1

#@ size = 1
a: #@size

#@load('a.star','a')
a: 1

#@ if False:
#@overlay/remove
#@ end
a: 1

a: {{ name }}
