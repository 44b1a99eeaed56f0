{{/* A name of its own keeps the job's selectors from matching these pods. */}}
{{- define "batchmill.serve.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}-serve
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "batchmill.serve.metadata" -}}
name: {{ .Release.Name }}-serve
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "batchmill.serve.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "batchmill.serve.token" -}}
{name: {{ quote .Values.serve.token.secret }}, key: {{ quote .Values.serve.token.key }}}
{{- end }}

{{- define "batchmill.serve.pod" -}}
{{- $serve := .Values.serve -}}
{{ include "batchmill.podBasics" . }}
serviceAccountName: {{ .Release.Name | quote }}
automountServiceAccountToken: false
# A server saves its state when it stops.
terminationGracePeriodSeconds: 60
containers:
  - name: serve
    image: {{ printf "%s:%s" .Values.image.repository ($serve.tag | default (printf "%s-serve" .Chart.AppVersion)) | quote }}
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    args:
      - serve
      - /etc/batchmill/{{ .Release.Name }}.yaml
      - --host=0.0.0.0
      - --port=8090
      - --state-dir=/var/lib/batchmill/serve
    {{- include "batchmill.containerBasics" . | nindent 4 }}
    env:
      - name: BATCHMILL_TOKEN
        valueFrom:
          secretKeyRef: {{ include "batchmill.serve.token" . }}
      - {name: BATCHMILL_OPTS, value: {{ quote $serve.javaOptions }}}
    ports:
      - {name: http, containerPort: 8090}
    # The port opens before the inputs are read, however long that takes.
    startupProbe:
      tcpSocket: {port: http}
      periodSeconds: 5
      failureThreshold: 60
    livenessProbe:
      tcpSocket: {port: http}
      periodSeconds: 20
      failureThreshold: 6
    readinessProbe:
      httpGet: {path: /ready, port: http}
      periodSeconds: 5
      timeoutSeconds: 5
    lifecycle:
      # The Service goes on sending requests for a moment after a pod is told to stop.
      preStop:
        exec: {command: [sleep, "5"]}
    resources:
      requests:
        cpu: {{ quote $serve.cpu }}
        memory: {{ $serve.memory }}
        ephemeral-storage: {{ $serve.disk }}
      limits:
        memory: {{ $serve.memory }}
    volumeMounts:
      - {name: job, mountPath: /etc/batchmill, readOnly: true}
      - {name: tmp, mountPath: /tmp}
      - {name: state, mountPath: /var/lib/batchmill}
      {{- range .Values.volumeMounts }}
      - {{ toJson . }}
      {{- end }}
volumes:
  {{- include "batchmill.jobVolume" . | nindent 2 }}
  # The graph's mapped files.
  - {name: tmp, emptyDir: {}}
  {{- range .Values.volumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
