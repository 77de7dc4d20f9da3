#include "icd/enqueue.h"
