{{- range .Values.services }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "shop.metadata" (dict "service" . "root" $) | nindent 2 }}
spec:
  replicas: {{ .replicas | default 2 }}
  selector:
    matchLabels:
      {{- include "shop.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "shop.labels" . | nindent 8 }}
    spec:
      containers:
      - name: app
        image: "{{ $.Values.registry }}/{{ .name }}:{{ .tag }}"
        ports:
        - name: http
          containerPort: 8080
        envFrom:
        - configMapRef:
            name: {{ .name }}-app
        readinessProbe:
          httpGet: {path: /ready, port: http}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {memory: 256Mi}
{{- end }}
