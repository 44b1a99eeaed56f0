apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  {{- include "batchmill.metadata" . | nindent 2 }}
spec:
  image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
  imagePullPolicy: {{ .Values.image.pullPolicy }}
  flinkVersion: v2_2
  # The Operator makes the TaskManagers, so the job needs no right to make pods.
  mode: standalone
  serviceAccount: {{ .Release.Name | quote }}
  restartNonce: {{ int64 .Values.restartNonce }}
  flinkConfiguration:
    {{- range $key, $value := mergeOverwrite (include "batchmill.flink" . | fromYaml) .Values.flink }}
    {{ quote $key }}: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
    {{- end }}
  job:
    # No jarURI: with one, the Operator mounts an empty folder over the image's usrlib/.
    entryClass: io.batchmill.jobs.job.ClusterRun
    args:
      - /etc/batchmill/{{ .Release.Name }}.yaml
      # The Operator counts TaskManagers by the parallelism below, so the job file's is unset.
      - -Dflink.parallelism.default=
    parallelism: {{ .Values.parallelism }}
    state: {{ .Values.state }}
    upgradeMode: {{ .Values.upgradeMode }}
    {{- with .Values.restore.path }}
    initialSavepointPath: {{ quote . }}
    {{- end }}
    {{- with .Values.restore.nonce }}
    savepointRedeployNonce: {{ int64 . }}
    {{- end }}
  podTemplate:
    metadata:
      labels:
        {{- include "batchmill.selector" . | nindent 8 }}
      annotations:
        # The Operator does not watch the ConfigMap.
        checksum/job: {{ sha256sum .Values.job | quote }}
    spec:
      {{- mergeOverwrite (include "batchmill.pod" . | fromYaml) .Values.pod | toYaml | nindent 6 }}
  jobManager:
    replicas: {{ .Values.jobManager.replicas }}
    resource:
      cpu: {{ float64 .Values.jobManager.cpu }}
      memory: {{ .Values.jobManager.memory }}
    podTemplate:
      spec:
        containers:
          - name: flink-main-container
            # The Operator adds a startup probe. An HTTP probe would fail while there is no leader.
            livenessProbe:
              tcpSocket: {port: rest}
              periodSeconds: 20
              failureThreshold: 6
  taskManager:
    resource:
      cpu: {{ float64 .Values.taskManager.cpu }}
      memory: {{ .Values.taskManager.memory }}
    podTemplate:
      spec:
        {{- with .Values.taskManager.pod }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        containers:
          - name: flink-main-container
            # Its RPC port opens only once it has found a JobManager, or given up on that.
            startupProbe:
              tcpSocket: {port: metrics}
              periodSeconds: 5
              failureThreshold: 120
            livenessProbe:
              httpGet: {path: /-/healthy, port: metrics}
              periodSeconds: 20
              timeoutSeconds: 10
              failureThreshold: 6
            resources:
              requests:
                ephemeral-storage: {{ .Values.taskManager.disk }}
              {{- with .Values.taskManager.gpus }}
              limits:
                {{ quote $.Values.taskManager.gpuResource }}: {{ . }}
              {{- end }}
