{{- if not (regexMatch "^[a-z][-a-z0-9]{0,44}$" .Release.Name) }}
{{- fail "the Operator needs a release name that starts with a letter and has up to 45 letters, digits and hyphens" }}
{{- end }}
{{- if and (gt (int .Values.jobManager.replicas) 1) (not .Values.highAvailability) }}
{{- fail "jobManager.replicas above 1 needs highAvailability" }}
{{- end }}
{{- if and .Values.storage.uri .Values.storage.claim }}
{{- fail "set storage.uri or storage.claim, not both" }}
{{- end }}
{{- if and .Values.restore.nonce (not .Values.restore.path) }}
{{- fail "restore.nonce needs restore.path, or the job would lose its state" }}
{{- end }}
{{- if and (.Values.serve).enabled (not .Values.serve.token.secret) }}
{{- fail "serve.enabled needs serve.token.secret, the Secret with the token that clients must send" }}
{{- end }}
