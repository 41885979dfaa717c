#@ for i in range(2):
- #@ i

#@ if True:
a:
  #@ if True:
  b: 1
#@ end

#@ if True:
a: 1
#@ endif

#@ if True:
a: 1
#@end

#@ if/end True:
a: 1
#@ end

#@ if/end True:
a: 1
#@ else:
b: 1
#@ end

#@ for i in []:
#@ else:
#@ end

#@ for/end i in []:
#@ if/end i:
- 1

#@ while/end True:
a: 1

# plain
a: #@ 1

a: 1 #@ 2

a: #@ 1 # plain

a: #@ 1 if True

a: #@ if True:

a: #@ {{ .Values.name }}

#@ x = [
a: 1

#@yaml/text-templated-strings
a: |
  one
  (@= two @)

#@yaml/text-templated-strings
a: "(@ if True: @)"

a: #@"text"

#@"
