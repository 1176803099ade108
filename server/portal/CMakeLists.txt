# Bundles the portal in the build folder, with only the packages that bundling needs.
find_program(NPM npm REQUIRED)
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(out "${CMAKE_CURRENT_BINARY_DIR}")

add_custom_command(
  OUTPUT "${out}/packages.stamp"
  COMMAND "${CMAKE_COMMAND}" -E copy "${here}/package.json" "${here}/package-lock.json" .
  COMMAND "${NPM}" ci --engine-strict --omit=dev --ignore-scripts --prefer-offline --no-audit
          --no-fund --no-update-notifier --loglevel=error
  COMMAND "${CMAKE_COMMAND}" -E touch packages.stamp
  DEPENDS package.json package-lock.json
  COMMENT "Installing the portal's packages"
  VERBATIM)

# Read through this link, the sources import the packages above, never a developer's own.
file(CREATE_LINK "${here}/src" "${out}/src" SYMBOLIC)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.ts src/*.tsx src/*.css)
add_custom_command(
  OUTPUT "${out}/app.js" "${out}/app.css"
  COMMAND node_modules/.bin/esbuild src/main.tsx --outfile=app.js --bundle --minify --format=esm
          --target=es2022 --jsx=automatic --jsx-import-source=preact --preserve-symlinks
          --log-level=warning
  DEPENDS "${out}/packages.stamp" ${sources}
  COMMENT "Bundling the portal"
  VERBATIM)

errsift_library(portal SOURCES assets.cc)
errsift_embed(errsift_portal PortalPage "${here}/src/index.html")
errsift_embed(errsift_portal PortalIcon "${here}/src/icon.svg")
errsift_embed(errsift_portal PortalScript "${out}/app.js")
errsift_embed(errsift_portal PortalStyles "${out}/app.css")
