def main() -> None:
    squares = [i * i for i in range(1000000)]
    picked = []
    for x in squares:
        if x % 3 == 0:
            picked.append(x)
    rows = [{"x": i, "y": picked[i]} for i in range(300000)]
    total = 0
    for row in rows:
        total += row["y"] % 7 + row["x"]
    print(total + sum(x % 5 for x in squares))


main()
