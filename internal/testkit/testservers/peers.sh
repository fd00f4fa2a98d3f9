# shellcheck shell=bash disable=SC2154
# The tools that the benchmark runs beside Parity. PARITY_TEST_PEERS is a Python that has datacompy and Polars.
conda_install datacompy-0.19.4 python=3.12 datacompy=0.19.4 polars pyarrow
export PARITY_TEST_PEERS=$installs/datacompy-0.19.4/bin/python
