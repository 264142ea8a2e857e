// Steps an RLE file on the infinite plane with python-lifelib's tile engine, which on soups is many
// times faster than the HashLife behind its Python API.
//
// Usage: lifelib_tiles PATTERN.rle GENERATIONS
// It prints the population and the seconds that stepping took.

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "pattern2.h"
#include "upattern.h"

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    apg::lifetree<uint32_t, 1> tree(4000);
    apg::pattern start(&tree, argv[1]);
#ifdef __AVX512F__
    apg::upattern<apg::VTile44, 28, 44> plane;
#else
    apg::upattern<apg::VTile28, 28, 28> plane;
#endif
    std::vector<apg::bitworld> layers{start.flatlayer(0)};
    plane.insertPattern(layers);

    const auto started = std::chrono::steady_clock::now();
    plane.advance(0, 0, std::stoi(argv[2]));
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - started;
    std::cout << plane.totalPopulation() << ' ' << seconds.count() << '\n';
}
