/* Which loaded object holds an address. */
#ifndef RECORDER_STACKS_OBJECTS_H
#define RECORDER_STACKS_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

struct code_object {
    uintptr_t start;
    uintptr_t end;
    uintptr_t bias;
    const char *name; /* the loader's, so it lasts while the object is loaded; "" for the program */
};

static inline bool holds_address(const struct code_object *object, uintptr_t address)
{
    return address >= object->start && address < object->end;
}

/* Leaves `object` alone if there is none. */
bool find_code_object(uintptr_t address, struct code_object *object);

/* Comes before any dlopen, since that begins by allocating. */
void note_first_objects(void);

/* Lets is_allocator_code and footprint_of work. */
void find_allocator(void);

/* A thread that is gone may have held the loader's lock, so from now on we do without it. */
void note_fork_of_loader(void);

/* These enclose dlclose. After it, an address may come to mean other code. */
void begin_unloading(void);
void end_unloading(void);
unsigned unloadings_so_far(void);

#endif
