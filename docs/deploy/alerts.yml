# Example Prometheus rules, for a scrape job named "mandated" with one ledger behind it.
# The thresholds suit the default flags. ../monitoring.md describes the metrics.
groups:
  - name: mandated-replicas
    rules:
      - alert: MandatedDown
        expr: up{job="mandated"} == 0 or absent(up{job="mandated"})
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A replica does not answer scrapes.
      - alert: MandatedDatabaseUnreadable
        expr: mandated_database_up == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot read the database. Its log has the cause."
      - alert: MandatedErrors
        expr: |
          sum by (instance) (rate(mandated_request_duration_seconds_count{status=~"5.."}[5m]))
            / sum by (instance) (rate(mandated_request_duration_seconds_count[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} answers over 1% of requests with a 5xx. A pause or a frozen account does this too."
      - alert: MandatedSlowPresentations
        expr: |
          histogram_quantile(0.99, sum by (instance, le) (rate(mandated_request_duration_seconds_bucket{route="/v1/presentations"}[5m]))) > 0.5
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Over 1% of presentations to {{ $labels.instance }} take more than 500 ms."
      - alert: MandatedQueueBacklog
        expr: mandated_ledger_queue_depth > 512
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "The database is not keeping up with {{ $labels.instance }}."
      - alert: MandatedLedgerRetries
        expr: rate(mandated_ledger_retries_total[5m]) > 0.1 * rate(mandated_ledger_batch_size_count[5m])
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} retries more than one ledger transaction in ten."
      - alert: MandatedCertificateExpiring
        expr: mandated_tls_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        labels: {severity: ticket}
        annotations:
          summary: "The certificate of {{ $labels.instance }} ends within a week. If it was renewed, the log says why it was not loaded."

  # Every replica reports the same ledger, so these take the maximum.
  - name: mandated-ledger
    rules:
      - alert: MandatedOpenExceptions
        expr: max(mandated_open_exceptions) > 0
        labels: {severity: page}
        annotations:
          summary: "{{ $value }} exceptions are open. Run 'mandated exception list', and follow the runbook."
      - alert: MandatedUnknownAttempts
        expr: max(mandated_unknown_attempts) > 0 and max(mandated_oldest_hold_age_seconds{state="unknown"}) > 3600
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} payments have no outcome, and one is over an hour old. Ask the processor for its receipts."
      - alert: MandatedReviewWaiting
        expr: max(mandated_oldest_hold_age_seconds{state="review"}) > 3600
        labels: {severity: ticket}
        annotations:
          summary: A payment has waited an hour for review. Run 'mandated attempt list --state review'.
      - alert: MandatedAuditLogBehind
        expr: max(mandated_audit_log_lag_seconds) > 60
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Events wait over a minute to enter the audit log.
      - alert: MandatedPaused
        expr: max(mandated_paused) == 1
        for: 15m
        labels: {severity: page}
        annotations:
          summary: Payments have been paused for 15 minutes.
