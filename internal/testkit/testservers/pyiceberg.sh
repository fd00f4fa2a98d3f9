# shellcheck shell=bash disable=SC2154
# An independent writer of Iceberg tables. PARITY_TEST_PYICEBERG is a Python that has it.
conda_install pyiceberg-0.11.1 python=3.13 pyiceberg=0.11.1 pyarrow sqlalchemy
export PARITY_TEST_PYICEBERG=$installs/pyiceberg-0.11.1/bin/python
