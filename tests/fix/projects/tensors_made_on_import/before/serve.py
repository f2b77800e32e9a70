import net


def name():
    return net.x.name


if __name__ == "__main__":
    print(name())
