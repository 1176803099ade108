# The built-in secrets. Card numbers need arithmetic, and are in core/redact/card_numbers.cc.
#
#   at      keywords, in any case. The regex is tried only where one of them starts.
#   words   the same, but only where a word starts.
#   after   one of these words must come just before the keyword.
#   back    start earlier: before any letters, digits and these bytes that precede the keyword.
#   match   an RE2 regex over bytes, anchored at the start. The secret is its first group, or all of it.
#           A part that can fail after reading far must be bounded, or time is not linear.
#   then    the match is a key, and the secret is the value after it:
#             password  any value but one of prose_words
#             token     the same, but in a sentence no plain word, nor punctuation alone
#             line      a password that may hold spaces
#   unless  a regex for whole values that are no secret.
#   kind    credentials, unless given.
parts:
  suffix: '(?:[_.-]?(?:key|base|value|hash|confirm(?:ation)?|new|old|text|string|str|data|b64|\d)){0,2}'
  is: '(?:\\*["'']{1,2})?\]?(?:[ \t]*(?:[=-]>|:=|[:=]|\xef\xbc\x9a)[ \t]*(?:Some\(|Optional\b)?|\\*["''], ?\\*["'']?value\\*["'']?[:=] ?|\\*["''] value=)'

empty_values: 'null nil none undefined true false yes no empty redacted filtered hidden masked (null <nil> %s %v'

# After "password: ", these start a sentence about the password.
prose_words: >
  a access account already an at authentication bad blank cannot can't changed connection context
  could couldn't denied did do does eof error exceeded expected expired failed failure field for
  from has have hash in incorrect input insufficient internal invalid is it length locked malformed mismatch
  missing must need needs not ok operation or password permission please refused rejected request
  required reset revoked secret secrets server set should string success that the this timed timeout to
  token too unable unauthorized unavailable unexpected unknown unset unsupported user value was
  weak will with wrong you your

rules:
  # Values that their key gives away.
  - at: passw passphrase passcode secret
    match: '(?i)(?:passw(?:or)?d|passphrase|passcode|secret){suffix}{is}'
    then: password
  - words: pass pin cvv cvc otp psk
    match: '(?i)(?:pass|(?:pin|otp|cv[vc]2?)(?:[_-]?code)?|psk){is}'
    then: password
    unless: '/[\w./<*>-]*|\d\d?'
  - at: pwd bindpw rootpw
    match: '(?i)(?:pwd|[a-z]{4}pw){suffix}{is}'
    then: password
    unless: '/[\w./<*>-]*'
  - at: pass
    after: db sql admin root user store key smtp mail ftp ssh
    match: '(?i)pass{is}'
    then: password
  - at: 密码 口令
    match: '(?:\xe5\xaf\x86\xe7\xa0\x81|\xe5\x8f\xa3\xe4\xbb\xa4){is}'
    then: password
    unless: '[\x80-\xff]+'
  - at: token credential signature sessionid session_id sessid
    match: '(?i)(?:token|credentials?|signature|sess(?:ion)?_?id){suffix}{is}'
    then: token
    unless: '0x[0-9a-f]{1,16}|\d{1,3}|\(.*'
  - at: key
    after: api app access account auth client private secret signing encryption master license subscription shared session ssh
    match: '(?i)key{suffix}{is}'
    then: token
  - at: '?key= &key= ?sig= &sig= ?code= &code= ?auth= &auth='
    match: '.\w+=([\w%+/.~-]{16,}=*)'
  - words: auth jwt session sid
    match: '(?i)(?:auth|jwt|session|sid)\\*["'']? ?[:=] ?\\*["'']?([\w+/-]{16,}=*)'
  - words: token secret apikey api_key
    match: '(?i)(?:token|secret|api_?key)(?: is)? \\*["'']?([\w+=-]{10,})'
    unless: '[A-Za-z_-]*|[a-z]+(?:[_-][a-z]+)+[_-]?[0-9a-z]{0,5}|\w+=[^=].*'
  - at: key
    after: api access secret
    match: '(?i)key(?: is| provided:)? \\*["'']?([\w+/-]{10,}=*)'
    unless: '[A-Za-z_-]*'
  - at: password
    match: '(?i)password(?: is| was)? \\*["'']([^\s"''\\,:)}\]][^"''\\\r\n]*)'
  - at: password
    match: '(?i)password(?: is| was| for (?:user )?[^\s:]{1,64}(?::| is))?[ \t]([a-z]*[0-9!@#$%^&*][^\s"'',]*)'
    unless: '\d{1,3}\W?'
  - at: <password <passwd <secret <token <apikey <api_key :password
    match: '(?i).(?:passw(?:or)?d|secret|token|api_?key)(?: [^<>:]*(?::[^<>:p][^<>:]*)*)?>(?:<!\[CDATA\[)?([^<]+)'
  - at: '"password '
    match: '(?i)"password\w{0,16}", ?"([^"]+)"\]'
  - at: ;password= ;pwd=
    match: ';\w+=([^;"''{\r\n=]+);'
  - words: identified
    match: '(?i)identified (?:with \w{1,40} )?by (?:password )?'
    then: token

  # Headers.
  - at: authorization
    match: '(?i)authorization{is}\[?\\*["'']?(?:bearer|basic|token|negotiate|ntlm|apikey) +'
    then: password
  - at: authorization
    match: '(?i)authorization{is}'
    then: token
    unless: '(?i)\W*(?:bearer|basic|token|negotiate|ntlm|apikey|digest|oauth|aws\w*|sharedkey)\b.*'
  - at: authorization
    match: '(?i)authorization{is}\[?\\*["'']?(?:digest|oauth|aws\S{0,20}|sharedkey) ([^\r\n]+)'
  - words: bearer
    match: '(?i)bearer[ :=]+([\w.~+/-]+=*)'
    unless: '[A-Za-z][a-z_]{0,14}\.?|(?:realm|error|scope)='
  - words: basic
    match: '(?i)basic +([a-z0-9+/]{8,}=*)'
    unless: '[A-Z]?[a-z/]+|(?:[A-Z][a-z]{2,})+|[A-Z]+'
  - at: cookie
    match: '(?i)cookies?{is}'
    then: line
    unless: '[^=:]*'

  # Command lines.
  - at: -pass -pwd -secret -token -api-key -apikey -access-key -storepass -keypass
    back: '-'
    match: '(?i)--?(?:[a-z][a-z0-9]*-)*(?:(?:store|key)?pass(?:word|wd|phrase)?|pwd|secret(?:-key)?|token|api-?key|access-key)(?: +|\\*["''], ?)'
    then: password
    unless: '--?[a-z-]+'
  - words: mysql mariadb
    match: '(?:mysql|mariadb)[a-z-]{0,8}(?: [^\s|;]+){0,12}? -p'
    then: password
  - words: sshpass redis-cli docker mongo
    match: '(?:sshpass -p ?|(?:docker login|mongo[a-z]{0,8})(?: \S+){0,8}? -p |redis-cli(?: \S+){0,8}? -a )'
    then: password
  - at: -u
    match: '(?:-u ?|-user[ =])\\*["'']?[\w.@-]{1,64}:([^\s"''\\]+)'
    unless: '\d{1,5}'

  # Credentials in URLs and connection strings.
  - at: ://
    match: '://[^\s:/"]*:([^\s/"]*|[^\s:/"0-9][^\s:"@]*)@'
  - at: ://
    match: '://([\w.~%-]{16,})@'
  - at: ://
    match: '://[\w.-]*:([^\s/"@\\]+)$'
    unless: '(?:\d+|<\S+>|[a-z]*port)(?:\W.*)?'
  - at: '@tcp( @unix('
    back: _.:!#$%^&*+~-
    match: '[^:@]*:([^@]+)@'
  - at: jdbc:oracle
    match: '(?i)jdbc:oracle:\w{1,8}:\w{1,64}/([^\s@]{1,128})@'
  - at: hooks.slack.com/ /api/webhooks/
    match: '(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]+)'
  - at: /bot
    match: '/bot(\d{5,16}:[\w-]{20,})'

  # Secrets that their own form gives away.
  - at: '-----begin'
    match: '-----BEGIN[ A-Z]{0,24} PRIVATE KEY[ A-Z]{0,8}-----(?:[^-]|-[^-])*(?:-----END[ A-Z]{0,40}-*)?'
  - words: eyj
    match: 'eyJ[\w.-]*[\w-]'
    unless: '.{0,7}'
  - words: akia asia aiza ya29.
    match: '(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{16,}|ya29\.[\w.-]{16,}'
  - words: ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox npm_ pypi- hvs. shpat_ whsec_ sk_live_ sk_test_ rk_live_ sk- sg. hf_
    match: '(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|shpat_|whsec_|[sr]k_(?:live|test)_)[\w-]{6,}|(?:npm_|hf_)[A-Za-z0-9]{30,}|(?:pypi-|hvs\.|sk-|SG\.)[\w-]{20,}(?:\.[\w-]{20,})?'
    unless: '(?:sk|pypi)-[a-z-]*'
  - words: dop_v1_ xapp- gocspx- dckr_pat_ glsa_ glrt- gldt- pmak- nrak- atatt
    match: '(?:dop_v1_|xapp-\d-|GOCSPX-|dckr_pat_|glsa_|gl[rd]t-|PMAK-|NRAK-|ATATT)[\w=-]{16,}'

  # This rule comes last, as it gives way to the others.
  - kind: emails
    at: '@'
    back: ._%+-'
    match: '(?:[bu]?''+)?((?:[\w.%+''-]|[\xc3-\xd7][\x80-\xbf])+@(?:(?:[A-Za-z0-9-]|[\xc3-\xd7][\x80-\xbf])+\.)+[A-Za-z]{2,})\b'
    unless: 'git@.*|.*@v?\d+\.\d+\.\d+.*|.*\.(?:service|socket|slice|timer|png|jpg|js|java)'
