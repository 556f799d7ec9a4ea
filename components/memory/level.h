/* The caller's resident size and its high-water mark, cheaply enough for every region mark. */
#ifndef COMPONENTS_MEMORY_LEVEL_H
#define COMPONENTS_MEMORY_LEVEL_H

/* Either size may be PAPIMEM_UNKNOWN. */
struct level {
    long long resident;
    long long high_water_mark; /* never lower than before: the kernel's own can slip back */
    long long thread_faults;   /* of the calling thread; 0 on a system without papi_mem_run */
};

struct level pmm_read_level(void);

#endif
