# For dashboard runs such as `ctest -D Experimental`. No server is set, so nothing is submitted.
set(CTEST_PROJECT_NAME lockstep)
set(CTEST_NIGHTLY_START_TIME "00:00:00 UTC")
