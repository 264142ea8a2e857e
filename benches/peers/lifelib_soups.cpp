// Settles random soups of 16 by 16 cells with python-lifelib's tile engine, and takes their census
// with its classifier. A soup counts as settled once its population has repeated for a while, which
// is a guess and gives no lifespan.
//
// Usage: lifelib_soups COUNT
// It prints the number of objects, and how many of them are blocks.

#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "pattern2.h"
#include "upattern.h"
#include "classifier.h"

#ifdef __AVX512F__
const int TILE_HEIGHT = 44;
#else
const int TILE_HEIGHT = 28;
#endif
using Plane = apg::upattern<apg::VTile<TILE_HEIGHT>, 28, TILE_HEIGHT>;

// The population is compared this many generations apart, which suits the common periods.
const int STRIDE = 12;
// A soup has settled once its population has been the same this many times in a row.
const int REPEATS = 15;
// A soup is given up after this many generations, as lifeband's is by default.
const int MOST_GENERATIONS = 100000;

// Steps the plane until its population repeats, and returns whether it did.
bool settle(Plane& plane) {
    int repeats = 0;
    int population = -1;
    for (int generation = 0; generation < MOST_GENERATIONS; generation += STRIDE) {
        plane.advance(0, 0, STRIDE);
        const int now = plane.totalPopulation();
        repeats = now == population ? repeats + 1 : 0;
        population = now;
        if (repeats == REPEATS) return true;
    }
    return false;
}

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    apg::lifetree<uint32_t, 1> tree(400);
    apg::base_classifier<1> classifier(&tree, "b3s23");
    std::mt19937_64 random(0);
    std::map<std::string, int64_t> census;
    for (int soup = std::stoi(argv[1]); soup > 0; soup--) {
        // Each entry of a bitworld is a square of 8 by 8 cells.
        std::vector<apg::bitworld> cells(1);
        for (int square = 0; square < 4; square++) {
            cells[0].world[{square % 2, square / 2}] = random();
        }
        Plane plane;
        plane.insertPattern(cells);
        if (!settle(plane)) continue;
        // The classifier groups the cells by all that have been alive in the last generations.
        plane.decache();
        plane.advance(0, 1, 8);
        // The incubator counts the commonest objects quickly, and leaves only the others.
        apg::incubator<56, 2 * TILE_HEIGHT> incubator;
        apg::copycells(&plane, &incubator);
        classifier.deeppurge(census, incubator, nullptr, true, true);
        std::vector<apg::bitworld> ash(2);
        incubator.to_bitworld(ash[0], 0);
        incubator.to_bitworld(ash[1], 1);
        classifier.census(census, ash, nullptr, true);
    }
    int64_t total = 0;
    for (const auto& kind : census) total += kind.second;
    std::cout << "{\"total\":" << total << ",\"blocks\":" << census["xs4_33"] << "}\n";
}
