{{- /* Helm has no patches, so this template reads each document, edits it and writes it. */}}
{{- range .Files.Get "upstream.yaml" | splitList "\n---\n" }}
{{- $resource := fromYaml . }}
{{- if ne $resource.kind "Service" }}
{{- $_ := mergeOverwrite $resource.metadata (dict "labels" (dict "cluster" $.Values.cluster)) }}
{{- if eq $resource.kind "Deployment" }}
{{- $_ := set $resource.spec "replicas" $.Values.replicas }}
{{- $_ := set $resource.spec.template.spec "priorityClassName" "platform" }}
{{- range $resource.spec.template.spec.containers }}
{{- if eq .name "manager" }}
{{- $_ := mergeOverwrite . (dict "resources" (dict "limits" (dict "memory" "256Mi"))) }}
{{- end }}
{{- end }}
{{- end }}
---
{{ toYaml $resource }}
{{- end }}
{{- end }}
