version: v2
modules:
  - path: .
lint:
  use:
    - STANDARD
    - COMMENT_FIELD
    - COMMENT_MESSAGE
    - COMMENT_RPC
    - COMMENT_SERVICE
  except:
    # The service's public name is Errsift.
    - SERVICE_SUFFIX
