# PAPI's utilities and tests link libpapi.a, whose memory component needs libpthread before glibc 2.34.
# Their Makefiles do not read Rules.memory, and set LDFLAGS afresh; this is added at the time of linking.
%: LDFLAGS += -pthread
