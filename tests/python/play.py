"""Plays Lottie files in rlottie, and saves a PNG of each frame asked for.

Usage: python play.py JOBS.json
"""

import json
import sys
from pathlib import Path

from PIL import Image
from rlottie_python.rlottie_wrapper import LottieAnimation


def main() -> None:
    for job in json.loads(Path(sys.argv[1]).read_text()):
        size = (job["width"], job["height"])
        with LottieAnimation.from_file(job["file"]) as animation:
            for shot in job["shots"]:
                pixels = animation.lottie_animation_render(int(shot["frame"]))
                # The small `a` says that they are premultiplied.
                image = Image.frombytes("RGBA", size, pixels, "raw", "BGRa")
                path = Path(shot["path"])
                path.parent.mkdir(exist_ok=True)
                image.save(path, compress_level=1)


if __name__ == "__main__":
    main()
