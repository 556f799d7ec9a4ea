# The recorder under a real Slurm and Open MPI. It needs the packages of ctests/packages/slurm.
.PHONY: test-slurm
test-slurm: all $(BUILD)/ctests/peak/actor $(BUILD)/ctests/peak/mixture
	@BUILD='$(abspath $(BUILD))' ctests/slurm/with-slurm ctests/run ctests/slurm/slurm.sh ctests/slurm/open-mpi.sh
