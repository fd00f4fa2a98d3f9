# shellcheck shell=bash disable=SC2154
# An independent writer of Delta tables. PARITY_TEST_DELTALAKE is a Python that has it.
conda_install deltalake-1.5.0 python=3.12 deltalake=1.5.0 pyarrow
export PARITY_TEST_DELTALAKE=$installs/deltalake-1.5.0/bin/python
