// Constructors, virtual calls, the heap and the HAL, from C++.
#include <cstdint>
#include <cstdio>
#include <new>

#include "sys/alt_timestamp.h"

namespace shapes
{
struct Shape {
    virtual ~Shape() = default;
    virtual std::uint32_t area() const = 0;
};

struct Square : Shape {
    std::uint32_t side;
    explicit Square(std::uint32_t side) : side(side)
    {
        std::printf("made %u\n", unsigned(side));
    }
    ~Square() override
    {
        std::printf("gone %u\n", unsigned(side));
    }
    std::uint32_t area() const override;
};

__attribute__((noipa)) std::uint32_t Square::area() const
{
    return side * side;
}
} // namespace shapes

static shapes::Square global(2);

int main()
{
    shapes::Shape *volatile shape = new shapes::Square(5);
    const std::uint32_t area = shape->area();
    delete shape;
    return alt_timestamp() ? area : 0;
}
