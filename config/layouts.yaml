# The built-in layouts. A config file's `layouts:` section has the same form, and what it defines
# is tried first. docs/layouts.md describes the fields.
text:
  - name: bracket
    patterns:
      - "[{level}][{time}][{tag}]"
      - "[{level}][{epoch}][{tag}]"
      - "[{level}][{any}][{tag}] "
  - name: spring-boot
    patterns:
      - "{time} {LEVEL} {number} --- [{service}] [{any}] {word} : "
      - "{time} {LEVEL} {number} --- [{service}] [{any}] [{trace_id}-{word}] {word} : "
      - "{time} {LEVEL} {number} --- [{service}] [{any}] [{any}] {word} : "
      - "{time} {LEVEL} {number} --- [{any}] {word} : "
      - "{time} {LEVEL} {number} --- [{any}] [{any}] {word} : "
      - "{time} {LEVEL} [{service},{any}] {number} --- [{any}] {word} : "
  - name: postgresql
    levels:
      debug: [DEBUG]
      info: [LOG, INFO, NOTICE]
      warning: [WARNING]
      error: [ERROR]
      fatal: [FATAL, PANIC]
      continues: [DETAIL, HINT, CONTEXT, STATEMENT, QUERY, LOCATION, BACKTRACE]
    patterns:
      - "{time} [{number}] {level}: "
      - "{time} [{number}] {word} {level}: "
      - "{time}{prefix}{level}: "
  - name: postgresql-csv
    ends_at: '",'
    levels: {debug: [DEBUG], info: [LOG, INFO, NOTICE], warning: [WARNING], error: [ERROR], fatal: [FATAL, PANIC]}
    patterns: ['{time},{any},{any},{number},{any},{any},{number},{any},{any},{any},{any},{level},{word},"']
  - name: log4j
    patterns:
      - "{time} [{any}] {LEVEL} {word} - "
      - "{time} [{any}] {LEVEL} {word} [{any}] - "
      - "{time} {LEVEL} [{any}] {logger}: "
      - "{time} {LEVEL} [{any}] {word} - "
      - "{time} {LEVEL} [{any}] {word} ({word}) - "
      - "{time} {LEVEL} {logger}: "
      - "{time} {LEVEL} {logger} [{any}] - "
      - "{time} |-{LEVEL} in {word} - "
      - "{time} - {LEVEL} [{any}] - "
      - "{time} {number} {LEVEL} {logger}: "
      - "{number} [{any}] {LEVEL} {word} - "
      - "[{any}] {LEVEL} {logger} - "
  - name: syslog
    carrier: true
    escapes: true
    patterns:
      - "<{priority}>1 {time} {word} {service} {word} {word} {data}"
      - "<{priority}>1 - {word} {service} {word} {word} {data}"
      - "<{priority}>{time} {word} {service}[{number}]:"
      - "<{priority}>{time} {service}[{number}]:"
      - "<{priority}>{time} {service}: "
      - "<{priority}>{time} {word} {service}: "
      - "<{priority}>{time} {word} "
      - "<{priority}> {time} {word} {service}[{number}]:"
      - "<{priority}> {time} {word} {service}: "
      - "{time} {word}.{level} {service}[{number}]:"
      - "{time} {word} {service}[{number}]:"
      - "{time} {word} {service}[{number}] ({any}): "
      - "{syslog_time} {word} {service}: "
      - "{syslog_time} {word} {word}.{level} {service}[{number}]:"
      - "{syslog_time} {word} {word}.{level} {service}: "
      - "{syslog_time} <{word}.{level}> {word} {service}[{number}]:"
      - "{syslog_time} <{word}.{level}> {word} {service}: "
      - "{syslog_time} {word} {service} {word}[{number}]:"
  - name: java-util-logging
    patterns: ["{time} {logger} {word}\n{LEVEL}: "]
  - name: python
    patterns:
      - "{time} - {word} - {LEVEL} - "
      - "{time} - {word} - {LEVEL} - {logger}:{number} - "
      - "{time} - {LEVEL} - {fields}"
      - "{time}:{word}:{LEVEL}:"
      - "{time} {LEVEL}:{logger}:"
      - "{time} [{LEVEL}] {logger}: "
      - "{time} {number} {LEVEL} {word} [{any}] "
      - "{time} | {LEVEL} | {word} - "
      - "[{time}] {LEVEL} in {word}: "
      - "[{time}: {LEVEL}/{any}] "
      - "{LEVEL}:{word}:"
  - name: glog
    levels: {info: [I], warning: [W], error: [E], fatal: [F]}
    patterns:
      - "{level}{time} {word} {word}]"
      - "{level}0000 00:00:{epoch} {word} {word}]"
      - "{time}: {level} {word}]"
  - name: zap
    patterns:
      - "{time}\t{level}\t{logger}:{number}\t"
      - "{time}\t{level}\t{word}\t{logger}:{number}\t"
      - "{epoch}\t{level}\t{logger}:{number}\t"
      - "{epoch}\t{level}\t{word}\t{logger}:{number}\t"
  - name: nginx
    ends_at: ", client: "
    patterns:
      - "{time} [{level}] {number}#{number}: *{number} "
      - "{time} [{level}] {number}#{number}: "
  - name: apache
    ends_at: ", referer: "
    patterns:
      - "[{time}] [{level}] {fields}"
      - "[{time}] [{any}:{level}] {fields}"
  - name: apache-trace
    levels: {trace: [trace]}
    patterns: ["[{time}] [{any}:{level}{number}] {fields}"]
  - name: php
    levels: {info: [Notice], warning: [Warning, Deprecated], fatal: [Fatal error, Parse error]}
    patterns: ["[{time}] PHP {level}: "]
  - name: redis
    levels: {debug: [".", "-"], info: ["*"], warning: ["#"]}
    patterns: ["{number}:{word} {time} {level} "]
  - name: mysql
    levels: {info: [Note, System], warning: [Warning], error: [ERROR, Error]}
    patterns:
      - "{time} {number} [{level}] [MY-{number}] [{word}] "
      - "{time} {number} [{level}] "
  - name: logcat
    levels: {trace: [V], debug: [D], info: [I], warning: [W], error: [E], fatal: [F]}
    patterns: ["{time} {number} {number} {level} {any}: ", "{time} {level}/{any}({any}): "]
  - name: monolog
    patterns: ["[{time}] {word}.{LEVEL}: "]
  - name: ruby
    levels: {debug: [D], info: [I], warning: [W], error: [E], fatal: [F]}
    patterns: ["{level}, [{time} #{number}] {word} -- {any}: "]
  - name: dotnet
    levels: {trace: [trce], debug: [dbug], info: [info], warning: [warn], error: [fail], fatal: [crit]}
    patterns:
      - "{level}: {word}[{number}]\n"
      - "{level}: {logger}[{number}] "
      - "{time} {level}: {word}[{number}]\n"
  - name: generic
    patterns:
      - "{time} {LEVEL} {fields}"
      - "{time} [{level}] {fields}"
      - "{time} *{LEVEL}* {fields}"
      - "[{time}] [{any}/{LEVEL}]: "
      - "[{number}:{number}:{word}:{LEVEL}:{any}] "
      - "{LEVEL}[{number}] "
  - name: level-letter
    levels: {trace: [T], debug: [D], info: [I], warning: [W], error: [E], fatal: [F]}
    patterns:
      - "{time} {level} {word} [{any}] "
      - "{time} {level} {fields}"
      - "{time} {level}! {fields}"
      - "{time} {level}/{word}: "
      - "[{level} {time} {any}] "
  - name: go
    carrier: true
    patterns: ["{time} {logger}:{number}: "]
  - name: cri-line
    carrier: true
    patterns: ["{time} stdout F ", "{time} stderr F "]

# The names of fields in JSON, logfmt and CSV, the preferred first. Case, spaces, hyphens and inner
# underscores do not matter. A dot also reaches into a nested object.
fields:
  time: "@timestamp timestamp time ts @t __realtime_timestamp asctime datetime date_time _time
    event_time log_time time_unix_nano time_millis instant.epoch_second t t.$date created_at created
    timestamp_utc timestamp(utc) time(utc) time_generated time_created date_and_time
    time.timestamp timestamp.seconds timestamp_seconds datetime.date result._time"
  date: "date day"
  level: "level_name level log.level severity_text severity log_level lvl @l @level error_severity
    priority level.name level_display_name entry_type"
  level_word: "status s l at label"
  service: "service.name service service_name app application app_name syslog_identifier
    resource.service.name kubernetes.container_name container_name _systemd_unit _comm"
  program: "name"
  release: "service.version service_version release app_version"
  trace_id: "trace_id trace.id @tr dd.trace_id"
  transport: "_transport"
  envelope: "_source json_payload fields attributes attr extra context properties record meta metadata"
  message: "formatted_message message msg @m @message rendered_message short_message text_payload
    log_message log event body body.string_value content text _raw result._raw description line m"
  template: "@mt message_template"
  error_type: "error.type err.type exception.type error.name err.name error.kind error.class
    exception.class exception.exception_class thrown.name throwable.class_name
    error_type exception_type"
  error: "error.message err.message exception.message exception.exception_message thrown.message
    error.msg err.msg error err error_message err_msg error_msg exception_message errors
    exception.value throwable.message e ex exc"
  cause: "error.cause.message err.cause.message error.cause err.cause cause reason"
  stack: "error.stack_trace error.stack err.stack err.stack_trace exception.stack_trace
    exception.stack @x exception exc_info exc_text stack_trace stack traceback backtrace throwable"
