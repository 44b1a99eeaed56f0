{{- define "batchmill.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "batchmill.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "batchmill.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Flink's settings, before those of the values. */}}
{{- define "batchmill.flink" -}}
{{- $storage := .Values.storage.uri | default "file:///var/lib/batchmill" | trimSuffix "/" -}}
{{- $root := printf "%s/%s/%s" $storage .Release.Namespace .Release.Name -}}
execution.checkpointing.dir: {{ printf "%s/checkpoints" $root | quote }}
execution.checkpointing.savepoint-dir: {{ printf "%s/savepoints" $root | quote }}
# The Operator would make it 5 min for last-state upgrades, and batches wait for a checkpoint.
execution.checkpointing.interval: 2 s
{{- if .Values.highAvailability }}
high-availability.type: kubernetes
high-availability.storageDir: {{ printf "%s/ha" $root | quote }}
{{- end }}
taskmanager.numberOfTaskSlots: {{ .Values.taskManager.slots }}
# Flink leaves its overhead unused, so that is where the graph's mapped files find room.
taskmanager.memory.jvm-overhead.fraction: {{ float64 .Values.taskManager.graphFraction }}
taskmanager.memory.jvm-overhead.max: 4 tb
taskmanager.memory.network.fraction: 0.15
# RocksDB only passes the graph on to checkpoints.
taskmanager.memory.managed.fraction: 0.1
metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
metrics.reporter.prometheus.port: 9249
web.submit.enable: false
{{- end }}

{{/* What the pods of the job and of the server have in common. */}}
{{- define "batchmill.podBasics" -}}
# Kubernetes' variables for Services could hide the job file's own.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 9999
  runAsGroup: 9999
  fsGroup: 9999
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "batchmill.containerBasics" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- with .Values.secrets.variables }}
envFrom:
  {{- range . }}
  - secretRef: {name: {{ quote . }}}
  {{- end }}
{{- end }}
{{- end }}

{{- define "batchmill.jobVolume" -}}
- name: job
  projected:
    sources:
      - configMap: {name: {{ .Release.Name | quote }}}
      {{- range .Values.secrets.files }}
      - secret: {name: {{ quote . }}}
      {{- end }}
{{- end }}

{{/* The spec that the JobManager's and the TaskManagers' pods share. */}}
{{- define "batchmill.pod" -}}
automountServiceAccountToken: {{ .Values.highAvailability }}
{{ include "batchmill.podBasics" . }}
containers:
  - name: flink-main-container
    {{- include "batchmill.containerBasics" . | nindent 4 }}
    ports:
      - {name: metrics, containerPort: 9249}
    volumeMounts:
      - {name: job, mountPath: /etc/batchmill, readOnly: true}
      - {name: tmp, mountPath: /tmp}
      - {name: log, mountPath: /opt/flink/log}
      {{- if not .Values.storage.uri }}
      - {name: state, mountPath: /var/lib/batchmill}
      {{- end }}
      {{- range .Values.volumeMounts }}
      - {{ toJson . }}
      {{- end }}
volumes:
  {{- include "batchmill.jobVolume" . | nindent 2 }}
  # Flink's io.tmp.dirs, with the graph's files and RocksDB's.
  - {name: tmp, emptyDir: {}}
  - {name: log, emptyDir: {}}
  {{- if not .Values.storage.uri }}
  - name: state
    persistentVolumeClaim:
      claimName: {{ .Values.storage.claim | default .Release.Name | quote }}
  {{- end }}
  {{- range .Values.volumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
