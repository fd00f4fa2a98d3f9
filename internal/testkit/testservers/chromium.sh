# shellcheck shell=bash
# Chromium, for the tests of the HTML report: the installed one, else Debian's.
# PARITY_TEST_CHROMIUM is the program, which the tests start themselves.

chromium_bin() { command -v chromium || command -v chromium-browser || command -v google-chrome; }

if [ -z "${PARITY_TEST_CHROMIUM:-}" ] && ! chromium_bin >/dev/null; then
  if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
    echo "install Chromium, or set PARITY_TEST_CHROMIUM to its program" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
PARITY_TEST_CHROMIUM=${PARITY_TEST_CHROMIUM:-$(chromium_bin)}
export PARITY_TEST_CHROMIUM
