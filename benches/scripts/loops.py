from math import floor, sqrt


def main() -> None:
    total = 0.0
    for i in range(3000):
        for j in range(1000):
            if j % 3 != 0:
                total += sqrt(i * j)
            else:
                total -= 1
    k = 0
    while k < 2000000:
        k += 1
    print(floor(total))


main()
