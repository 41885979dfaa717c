#@ load("operators.star", "operators")

#@ def reference(what):
description: #@ "Names the {} to use. It must be in the same namespace as this resource.".format(what)
type: object
required: [name]
properties:
  name:
    description: The name of the object.
    type: string
    maxLength: 253
    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
  key:
    description: |-
      The entry to read from the object's data.
      If it is left out, the object must have exactly one entry.
    type: string
  optional:
    description: Whether the resource can become ready while the object is missing.
    type: boolean
    default: false
#@ end

#@ def conditions():
description: |-
  The latest observations of the resource's state, with one entry for each type.
  A controller that finds an entry of a type that it does not know must leave it as it is,
  since other controllers may report on the same resource.
type: array
x-kubernetes-list-type: map
x-kubernetes-list-map-keys: [type]
items:
  type: object
  required: [status, type]
  properties:
    lastTransitionTime:
      description: When the status last changed.
      type: string
      format: date-time
    observedGeneration:
      description: |-
        The generation of the resource that this entry describes.
        The entry is out of date if the resource has a later one.
      type: integer
      format: int64
      minimum: 0
    status:
      type: string
      enum: ["True", "False", Unknown]
    type:
      description: What was observed, in CamelCase.
      type: string
#@ end

#@ for/end operator in operators:
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: #@ operator["plural"] + "." + operator["group"]
  labels:
    app.kubernetes.io/name: #@ operator["name"]
spec:
  group: #@ operator["group"]
  scope: Namespaced
  names:
    kind: #@ operator["kind"]
    plural: #@ operator["plural"]
  versions:
  #@ for/end version in ["v1beta1", "v1"]:
  - name: #@ version
    served: true
    storage: #@ version == "v1"
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            description: #@ "The state that the {} should be in.".format(operator["kind"])
            type: object
            properties:
              #@ for/end what in ["credentials", "certificate", "settings", "policy", "schedule", "storage"]:
              #@yaml/text-templated-strings
              (@= what @)Ref: #@ reference(what)
          status:
            type: object
            properties:
              conditions: #@ conditions()
