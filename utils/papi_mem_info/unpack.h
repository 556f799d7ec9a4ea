/* What --from takes besides a folder: a folder's archive, or one file of a capture under any name. */
#ifndef UTILS_PAPI_MEM_INFO_UNPACK_H
#define UTILS_PAPI_MEM_INFO_UNPACK_H

/* The folder to replay for `path`, where "-" is standard input. Exits with a complaint if there can be none. */
const char *unpack_capture(const char *path);

/* Removes what was unpacked. Exit does so too, but a signal would not: call it before any output. */
void discard_unpacked(void);

#endif
