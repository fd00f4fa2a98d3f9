# shellcheck shell=bash disable=SC2154
# Azurite, Microsoft's emulator of Azure Storage. PARITY_TEST_AZURITE is the endpoint
# of its account "parity", whose key is "parity-test" in base64.
azurite=$installs/azurite-3.37.0
if [ ! -e "$azurite/.complete" ]; then
  mkdir -p "$azurite"
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$azurite" azurite@3.37.0
  touch "$azurite/.complete"
fi

port=$(free_port)
background env AZURITE_ACCOUNTS="parity:$(printf parity-test | base64)" "$azurite/node_modules/.bin/azurite-blob" \
  --blobHost 127.0.0.1 --blobPort "$port" --inMemoryPersistence --disableTelemetry --skipApiVersionCheck --silent
export PARITY_TEST_AZURITE=http://127.0.0.1:$port/parity

# Any reply will do: a request with no signature is refused.
await 120 curl --silent --show-error --noproxy '*' "$PARITY_TEST_AZURITE?comp=list"
