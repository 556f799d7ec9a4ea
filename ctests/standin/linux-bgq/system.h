/* The node that the stand-in for CNK describes. */
#ifndef CTESTS_STANDIN_LINUX_BGQ_SYSTEM_H
#define CTESTS_STANDIN_LINUX_BGQ_SYSTEM_H

#define NODE_MHZ 1600
#define NODE_MIB 16384
/* The process's share of it, for heap and stack. */
#define REGION_SIZE (1000LL << 20)

#endif
