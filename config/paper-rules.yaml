# The paper profile's extraction: RE2 replacements, applied in order to the message's bytes.
# PaperShape (core/rewrite/paper.h) relies on these rules, and a property test holds the two together.
- name: JSON value
  match: '(?s)": ?(?:"(?:[^"\\]|\\.)*"?|(?:true|false|null)\b)'
  replace: ' '
- name: URL
  match: '\w*://[^\s"]*'
  replace: ' '
- name: Unicode escape
  match: '(?:\\u[0-9a-fA-F]{4})+'
  replace: ' '
- name: base64 or token
  match: '[\w+/-]{40,}'
  replace: ' '
- name: md5
  match: '\b[0-9a-f]{32}\b'
  replace: ' '
- name: id or number
  match: '\w*[0-9]\w*'
  replace: ' '
- name: Chinese and other text beyond ASCII
  match: '[\x80-\xff]+'
  replace: ' '
- name: redacted secret
  match: '<redacted>'
  replace: ' '
- name: punctuation
  match: '\W{2,}|[^\w ]'
  replace: ' '
- name: outer spaces
  match: '^ | $'
  replace: ''
