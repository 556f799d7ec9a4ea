/* The threads that the library knows. */
#ifndef FRAMEWORK_THREADS_H
#define FRAMEWORK_THREADS_H

struct thread;

/* Registers the calling thread if need be. NULL if memory is short. */
struct thread *pmm_this_thread(void);
/* NULL unless the calling thread is registered. */
struct thread *pmm_registered_thread(void);

/* Only for a thread that is registered. */
void pmm_forget_this_thread(void);
void pmm_forget_threads(void);

#endif
