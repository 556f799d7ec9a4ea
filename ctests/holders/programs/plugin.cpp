// C++ for a C program to load. The function that HOLD names keeps 20 MiB; `fail` is true if new behaves as the standard says.
#include <cstring>
#include <new>

static int handled;
char *volatile kept;

extern "C" void HOLD()
{
    kept = new char[20 << 20];
    std::memset(kept, 1, 20 << 20);
    kept = nullptr;
}

extern "C" bool fail()
{
    volatile std::size_t vast = ~std::size_t() / 4;

    std::set_new_handler([] {
        handled++;
        std::set_new_handler(nullptr);
    });
    try {
        kept = new char[vast];
    } catch (const std::bad_alloc &) {
        kept = new (std::nothrow) char[vast];
        return handled == 1 && !kept;
    }
    return false;
}
