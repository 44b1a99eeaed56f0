{{- if (.Values.serve).enabled }}
{{- $serve := .Values.serve }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "batchmill.serve.metadata" . | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-serve
  replicas: {{ $serve.replicas }}
  # Each copy reads the inputs by itself, so none has to wait for another.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "batchmill.serve.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "batchmill.serve.selector" . | nindent 8 }}
      annotations:
        checksum/job: {{ sha256sum .Values.job | quote }}
        restart-nonce: {{ int64 .Values.restartNonce | quote }}
    spec:
      {{- mergeOverwrite (include "batchmill.serve.pod" . | fromYaml) (deepCopy .Values.pod) $serve.pod | toYaml | nindent 6 }}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $serve.storage.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $serve.storage.size }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "batchmill.serve.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "batchmill.serve.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8090, targetPort: http}
{{- if .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "batchmill.serve.metadata" . | nindent 2 }}
    {{- with .Values.podMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "batchmill.serve.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      interval: {{ .Values.podMonitor.interval }}
      authorization:
        credentials: {{ include "batchmill.serve.token" . }}
{{- end }}
{{- end }}
