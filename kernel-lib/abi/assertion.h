// How a kernel reports a failed assertion: with a printf whose format starts so. The text goes to standard error.
#pragma once

#define PLUMB_ASSERTION_MARK "\033[assert]"
