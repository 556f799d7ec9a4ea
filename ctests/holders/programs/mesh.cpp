// Holds 24, 16, 12 and 10 MiB in the ways of C++, and is killed.
#include <csignal>
#include <cstring>
#include <list>
#include <new>
#include <vector>

namespace grid {
struct alignas(256) Tile {
    char bytes[1024] = {1};
};

template <typename Cell> struct Mesh {
    std::vector<Cell> cells;
    __attribute__((always_inline)) void build_cells(std::size_t count)
    {
        cells.assign(count, Cell(1)); // line of build_cells
    }
};
} // namespace grid

struct Edge {
    char bytes[1000] = {1};
};

grid::Mesh<double> mesh;
std::list<Edge> edges;
grid::Tile *tiles;
char *buffer;

__attribute__((noinline)) void link_edges()
{
    for (int i = 0; i < 16 << 10; i++)
        edges.emplace_back();
}

__attribute__((noinline)) void lay_tiles()
{
    tiles = new grid::Tile[12 << 10];
}

__attribute__((noinline)) void fill_buffer()
{
    delete[] new (std::nothrow) char[5 << 20]();
    buffer = new (std::nothrow) char[10 << 20];
    std::memset(buffer, 1, 10 << 20);
}

int main()
{
    fill_buffer();
    link_edges();
    lay_tiles();
    mesh.build_cells(3 << 20);
    std::raise(SIGKILL);
}
