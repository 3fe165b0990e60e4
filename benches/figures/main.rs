//! Measures the figures in `docs/performance.md`: `cargo bench -- [SECTION…]`.
//!
//! `ANIM_PEER_RUNNER` may name a Python program that runs other tools on the same workloads:
//! `RUNNER PEER WORKLOAD draw|export --timeout S` prints one JSON object with `ms_per_frame`,
//! `wall_s` or `timed_out_after_s`. For `draw`, it finds the photos in the folder `ANIM_PHOTOS`.

mod cliffs;
#[path = "../../tests/common/mod.rs"]
mod common;
mod drawing;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::display::Display;
use common::{Folder, anim, project, words};

/// Each with its script and options, and its length in seconds at 60 frames each.
const WORKLOADS: [(&str, &str, u32); 6] = [
    ("ball", "ball.anim", 5),
    ("swarm", "swarm.anim", 2),
    ("swarm10k", "swarm.anim --set count=10000", 2),
    ("chart", "chart.anim", 4),
    ("strokes", "strokes.anim", 2),
    ("mixed", "mixed.anim", 2),
];
const X264: &str = "-c:v libx264 -preset veryfast -crf 18 -movflags +faststart";

type Section = fn(&Folder);

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let sections: [(&str, Section); 20] = [
        ("draw", drawing::draw),
        ("window", drawing::window),
        ("gif", drawing::gif),
        ("cliffs", cliffs::cliffs),
        ("stepping", cliffs::stepping),
        ("listing", listing),
        ("charts", charts),
        ("scripts", scripts),
        ("start", start),
        ("export", export),
        ("rivals", rivals),
        ("memory", memory),
        ("images", images),
        ("clips", clips),
        ("reload", reload),
        ("timeline", timeline),
        ("growth", growth),
        ("films", films),
        ("sizes", sizes),
        ("web", web),
    ];
    // `cargo test --all-targets` runs this too, without `--bench`.
    for (name, section) in
        sections.iter().filter(|_| std::env::args().any(|word| word == "--bench"))
    {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            let folder = Folder::with("");
            folder.copy_in(&project("benches/scenes"));
            println!("\n## {name}\n");
            section(&folder);
        }
    }
}

fn seconds_of(command: &mut Command) -> f64 {
    let began = Instant::now();
    assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?}");
    began.elapsed().as_secs_f64()
}

fn run(folder: &Folder, arguments: &str) -> f64 {
    seconds_of(anim(folder.path()).args(words(arguments)))
}

/// The median of each measure. They take turns, so that a slow minute of the machine hits them all.
fn medians<const N: usize>(rounds: usize, mut measure: impl FnMut() -> [f64; N]) -> [f64; N] {
    let all: Vec<[f64; N]> = (0..rounds).map(|_| measure()).collect();
    std::array::from_fn(|index| {
        let mut values: Vec<f64> = all.iter().map(|round| round[index]).collect();
        values.sort_by(f64::total_cmp);
        values[rounds / 2]
    })
}

/// The milliseconds that a peer takes to draw a frame, after the words of `prefix`.
fn peer_draws(folder: &Folder, prefix: &[&str], name: &str, workload: &str) -> f64 {
    let mut python = Command::new("env");
    python.args(prefix).arg("python3").env("ANIM_PHOTOS", folder.path());
    peer(python, [name, workload, "draw"], "ms_per_frame")
}

fn peer_exports(name: &str, workload: &str) -> f64 {
    peer(Command::new("python3"), [name, workload, "export"], "wall_s")
}

/// NaN if there is no runner, or the peer does not have this workload. Negative if it ran out of time.
fn peer(mut python: Command, task: [&str; 3], key: &str) -> f64 {
    let said = std::env::var_os("ANIM_PEER_RUNNER")
        .and_then(|runner| python.arg(runner).args(task).args(["--timeout", "150"]).output().ok());
    let figures =
        said.and_then(|said| serde_json::from_slice::<serde_json::Value>(&said.stdout).ok());
    let figure = |figures: serde_json::Value| {
        figures[key].as_f64().or(figures["timed_out_after_s"].as_f64().map(|limit| -limit))
    };
    figures.and_then(figure).unwrap_or(f64::NAN)
}

fn beside(theirs: f64, ours: f64) -> String {
    match theirs {
        ..0.0 => format!("over {} (over {:.0}×)", -theirs, (-theirs / ours).floor()),
        0.0.. => format!("{theirs:.2} ({:.1}×)", theirs / ours),
        _ => "–".into(),
    }
}

/// As the window draws it: one frame at a time, of which each has a sixtieth of a second.
fn frame_times(folder: &Folder, script: &str) -> [f64; 3] {
    medians(5, || {
        let mut animation = anim::Animation::open(folder.path().join(script)).unwrap();
        drawing::frame_times(&mut animation, 1.0, 360)
    })
}

fn charts(folder: &Folder) {
    let surface = "var space = show(Space {})
        var surface = show(Surface { on: space, f: (x, y) -> 2 * cos(2 * (x, y).length) * exp(-(x * x + y * y) / 7) })
        space.azimuth => by(180) tween LINEAR dur 6s";
    let rows = |count| {
        format!(
            "def rows = for (i in [1..{count}]) {{ x: i, a: noise(i / 90), b: noise(i / 40, 3) }}"
        )
    };
    let revealed =
        |class| format!("show({class} {{ rows: rows }}).reveal => from(0) tween LINEAR dur 6s");
    let race = "show(BarRace { rows: [for (t in [0..60]) for (n in [1..200]) { t: t, name: \"n{n}\", v: 2 + noise(t / 9, n) }].flatten().flatten() }).play(6s)";
    println!("| ms a frame | mean | 99th percentile |\n| --- | --- | --- |");
    for (name, script) in [
        ("a 40×40 surface that turns", surface.to_owned()),
        ("the same with mesh lines", surface.replace("on: space,", "on: space, stroke: #0006,")),
        ("a race of 200 names over 61 times", race.to_owned()),
        ("two lines of 10,000 points", format!("{}\n{}", rows(10_000), revealed("LineChart"))),
        ("4,000 dots", format!("{}\n{}", rows(2_000), revealed("ScatterChart"))),
    ] {
        let head = "import 'std/plot'\nimport 'std/space'\nStage { width: 1920, height: 1080 }";
        folder.write("scene.anim", format!("{head}\n{script}"));
        let [mean, slow, _] = frame_times(folder, "scene.anim");
        println!("| {name} | {mean:.1} | {slow:.1} |");
    }
}

fn listing(folder: &Folder) {
    let [mean, slow, worst] = frame_times(folder, "listing.anim");
    println!(
        "A frame takes {mean:.1} ms on average, {slow:.1} ms at the 99th percentile, and {worst:.1} ms at worst."
    );
}

/// `ANIM_PYTHON` may name the Python to compare with.
fn scripts(folder: &Folder) {
    let python = std::env::var("ANIM_PYTHON").unwrap_or("python3".into());
    let version = folder.shell(&format!("{python} --version")).succeeded().stdout;
    println!("| seconds | anim | {} |\n| --- | --- | --- |", version.trim());
    folder.copy_in(&project("benches/scripts"));
    for name in ["calls", "loops", "sequences"] {
        let answer = folder.shell(&format!("{python} {name}.py")).succeeded().stdout;
        assert_eq!(folder.anim(&format!("{name}.anim")).succeeded().stdout, answer);
        let theirs =
            || seconds_of(Command::new(&python).arg(folder.path().join(format!("{name}.py"))));
        let [ours, theirs] = medians(5, || [run(folder, &format!("{name}.anim")), theirs()]);
        println!("| {name} | {ours:.2} | {} |", beside(theirs, ours));
    }
}

fn start(folder: &Folder) {
    folder.write("scene.anim", "Stage { content: [Circle { x: 480, y: 300, radius: 90 }, Text { x: 90, y: 90, text: \"Hello\" }] }");
    let [seconds] = medians(21, || [run(folder, "render scene.anim -o out.png")]);
    println!("{:.0} ms from the start of the process to a PNG", seconds * 1000.0);
    let nodes = [
        ("a formula", "Math { y: 90, tex: `\\frac{1}{x^2}` }"),
        ("a listing", "Code { y: 90, text: 'print(1)', language: 'python' }"),
        ("Inter", "Text { y: 90, text: 'Hello', font: 'Inter' }"),
        ("an emoji", "Text { y: 90, text: '🙂' }"),
    ];
    for (name, node) in nodes {
        folder.write("scene.anim", format!("show({node})"));
        let [seconds] = medians(21, || [run(folder, "render scene.anim -o out.png")]);
        println!("{:.0} ms with {name}", seconds * 1000.0);
    }
}

/// ffmpeg alone reads the same frames, already converted, from a file.
fn export(folder: &Folder) {
    println!("| seconds | anim | ffmpeg alone | ratio |\n| --- | --- | --- | --- |");
    let raw = "-v error -y -f rawvideo -video_size 1920x1080 -framerate 60 -pixel_format";
    for (name, script, _) in WORKLOADS {
        let convert = format!(
            "ffmpeg {raw} rgba -i - -vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -f rawvideo frames.yuv"
        );
        folder
            .shell(&format!("anim render {script} -o - --format rgba | {convert}; sync"))
            .succeeded();
        let alone = || {
            seconds_of(
                Command::new("ffmpeg")
                    .args(words(&format!("{raw} yuv420p -i frames.yuv {X264} alone.mp4")))
                    .current_dir(folder.path()),
            )
        };
        let [ours, alone] =
            medians(5, || [run(folder, &format!("render {script} -o out.mp4")), alone()]);
        println!("| {name} | {ours:.2} | {alone:.2} | {:.2} |", ours / alone);
    }
}

/// One round only, since the rivals take minutes.
fn rivals(folder: &Folder) {
    println!("| seconds | anim | Manim | Remotion |\n| --- | --- | --- | --- |");
    // Remotion's first run fills a cache.
    peer_exports("remotion", "strokes");
    for (name, script, _) in &WORKLOADS[..5] {
        let ours = run(folder, &format!("render {script} -o out.mp4"));
        let [manim, remotion] =
            ["manim", "remotion"].map(|rival| beside(peer_exports(rival, name), ours));
        println!("| {name} | {ours:.2} | {manim} | {remotion} |");
    }
}

/// In MB, without its child processes. Linux only.
fn peak_memory(folder: &Folder, arguments: &str) -> f64 {
    let mut child =
        anim(folder.path()).args(words(arguments)).stdout(Stdio::null()).spawn().unwrap();
    let mut peak = 0.0;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak = status
            .lines()
            .find_map(|line| {
                line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok()
            })
            .unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success(), "{arguments}");
    peak / 1000.0
}

fn memory(folder: &Folder) {
    println!("| peak MB of an MP4 export | as it is | ten times as long |\n| --- | --- | --- |");
    for (name, script, length) in [WORKLOADS[0], WORKLOADS[2]] {
        // Slowed down, so that it moves for all of that time.
        let file = script.split(' ').next().unwrap();
        let short = peak_memory(folder, &format!("render {script} -o out.mp4"));
        folder
            .write(file, folder.text(file).replace(&format!("{length}s"), &format!("{length}0s")));
        println!(
            "| {name} | {short:.0} | {:.0} |",
            peak_memory(folder, &format!("render {script} -o out.mp4"))
        );
    }
}

/// A flip-book of 720p frames, and 24-megapixel photos that fade in over each other at 1080p.
fn images(folder: &Folder) {
    let flip_book = "Stage { width: 1280, height: 720, fps: 30, duration: COUNT * 1f
        content: Image { src: bind '{min(round(now / 1f), COUNT - 1)}.jpg' } }";
    let photos =
        "var all = for (i in [0..<COUNT]) Image { src: '{i}.jpg', width: 1920, opacity: 0 }
        Stage { width: 1920, height: 1080, fps: 10, content: all }
        for (photo in all) { photo.opacity => 1 dur 200ms }";
    println!("| peak MB | two jobs | ten times as many | eight jobs |\n| --- | --- | --- | --- |");
    for (name, script, count, (width, height)) in
        [("frames", flip_book, 600, (1280, 720)), ("photos", photos, 30, (6000, 4000))]
    {
        let path = |name: &str| folder.path().join(name);
        let shade = |x: u32, y: u32| [x / 8, y / 8, (x + y) / 16].map(|it| it as u8).into();
        image::RgbImage::from_fn(width, height, shade).save(path("first.jpg")).unwrap();
        for index in 0..10 * count {
            let _ = std::fs::remove_file(path(&format!("{index}.jpg")));
            std::fs::copy(path("first.jpg"), path(&format!("{index}.jpg"))).unwrap();
        }
        let [few, many, wide] = [(count, 2), (10 * count, 2), (count, 8)].map(|(count, jobs)| {
            folder.write("images.anim", script.replace("COUNT", &count.to_string()));
            peak_memory(folder, &format!("render images.anim -o - --format rgba --jobs {jobs}"))
        });
        println!("| {count} {name} | {few:.0} | {many:.0} | {wide:.0} |");
    }
}

/// A full-screen 1080p clip under a title, beside ffmpeg making the same MP4 of the clip alone.
fn clips(folder: &Folder) {
    println!(
        "| | anim | ffmpeg alone | ratio | peak MB | ten times as long |\n{}|",
        "| --- ".repeat(6)
    );
    let script = "Stage { width: 1920, height: 1080, fps: 30 }
        var src = 'clip.mp4'
        def clip = show(Video { src: src })
        def title = show(Text { text: 'A title', size: 140, fill: white, beside: stage, side: BOTTOM, margin: 90 })
        parallel { clip.play(); title.opacity => from(0) dur 1s }";
    folder.write("clip.anim", script);
    let sources = [
        ("grainy", "mandelbrot=s=1920x1080:r=30:maxiter=200,noise=alls=8:allf=t"),
        ("flat", "testsrc2=s=1920x1080:r=30"),
    ];
    for (name, source) in sources {
        let make = format!(
            "ffmpeg -v error -y -f lavfi -i {source} -f lavfi -i sine -t 8 -pix_fmt yuv420p -preset veryfast clip.mp4
            ffmpeg -v error -y -stream_loop 9 -i clip.mp4 -c copy long.mp4"
        );
        folder.shell(&make).succeeded();
        let transcode = words(&format!("-v error -y -i clip.mp4 {X264} -b:a 192k alone.mp4"));
        let alone = || {
            let mut ffmpeg = Command::new("ffmpeg");
            seconds_of(ffmpeg.args(&transcode).current_dir(folder.path()))
        };
        let [ours, alone] = medians(5, || [run(folder, "render clip.anim -o out.mp4"), alone()]);
        let [short, long] = ["clip", "long"].map(|clip| {
            let arguments = format!("render clip.anim -o - --format rgba --set src=`{clip}.mp4`");
            peak_memory(folder, &arguments)
        });
        println!(
            "| {name} | {ours:.2} s | {alone:.2} s | {:.2} | {short:.0} | {long:.0} |",
            ours / alone
        );
    }
}

/// From the write to when the X server has the new pixels, while the example plays.
fn reload(folder: &Folder) {
    println!("| save to frame | ms |\n| --- | --- |");
    folder.copy_in_examples();
    for example in common::examples() {
        let text = std::fs::read_to_string(&example).unwrap();
        let mut color = 0;
        let first = anim::Animation::open(&example).unwrap().frame(1.0).unwrap();
        let display = Display::new(first.width() as _, first.height() as _);
        let mut save = || {
            color += 1;
            let overlay = format!("overlay: [Rect {{ width: 9, height: 9, fill: #{color:06x} }},");
            let marked = if text.contains("overlay: [") {
                text.replace("overlay: [", &overlay)
            } else {
                text.replace("Stage {", &format!("Stage {{ {overlay}],"))
            };
            folder.write("scene.anim", marked);
            color
        };
        let first = save();
        let _player = display.anim(folder, "scene.anim");
        display.shows(4, 4, first);
        let [time] = medians(15, || {
            std::thread::sleep(Duration::from_millis(47));
            let began = Instant::now();
            display.shows(4, 4, save());
            [began.elapsed().as_secs_f64() * 1000.0]
        });
        println!("| {} | {time:.0} |", example.file_stem().unwrap().display());
    }
}

/// From a key to when the X server has the new pixels.
fn timeline(folder: &Folder) {
    println!("| ms | to open | for a step while closed | while open |\n| --- | --- | --- | --- |");
    let scripts = [
        ("10 keys", 1, 10),
        ("10,000 keys on one node", 1, 10_000),
        ("10,000 keys on 1,000 nodes", 1000, 10),
    ];
    for (name, nodes, keys) in scripts {
        folder.write(
            "scene.anim",
            format!(
                "Stage {{ background: bind rgb(0, 0, round(now.seconds * 60)) }}
            parallel {{ for (node in [1..{nodes}]) {{
                def dot = show(Circle {{ radius: 1 }})
                for (key in [1..{keys}]) dot.x => key % 9 dur 10s / {keys}
            }} }}"
            ),
        );
        let display = Display::new(960, 540);
        let _player = display.anim(folder, "scene.anim --to 1f");
        display.shows(480, 100, 1);
        let time_of = |key: &str, x, y, color| {
            let began = Instant::now();
            display.xdotool(&format!("key --delay 0 {key}"));
            display.shows(x, y, color);
            began.elapsed().as_secs_f64() * 1000.0
        };
        display.xdotool("mousemove 5 5");
        let mut frame = 1;
        let [opening, closed, open] = medians(15, || {
            frame += 2;
            let closed = time_of("Right", 480, 100, frame - 1);
            let opening = time_of("t", 900, 374, 0x3f74c4);
            let open = time_of("Right", 480, 100, frame);
            time_of("t", 900, 374, frame);
            [opening, closed, open]
        });
        println!("| {name} | {opening:.0} | {closed:.0} | {open:.0} |");
    }
}

/// Over two seconds from `start`, and so small that the pixels hardly count.
fn seconds_a_frame(script: &str, start: f64, frames: u32) -> f64 {
    let mut animation = anim::Animation::from_source(script).unwrap();
    let mut draw = |frame: u32| {
        let time = start + 2.0 * f64::from(frame) / f64::from(frames);
        animation.seek(common::seconds(time)).and_then(|()| animation.frame(0.1)).unwrap();
    };
    draw(0);
    let began = Instant::now();
    (1..=frames).for_each(draw);
    began.elapsed().as_secs_f64() / f64::from(frames)
}

fn films(_: &Folder) {
    println!(
        "| µs a frame, for each | among 10 | among 1,000 | among 10,000 |\n| --- | --- | --- | --- |"
    );
    let relations = [
        ("beside", "beside: item, side: BOTTOM"),
        ("bounds", "x: bind item.bounds.x"),
        ("stageBounds", "x: bind item.stageBounds.x"),
        ("parent", "x: bind item.parent.x"),
    ];
    for (name, relation) in relations {
        let costs = [10, 1000, 10_000].map(|count| {
            let scripts = ["", relation].map(|relation| {
                format!(
                    "def row = show(Row {{ content: for (i in [1..{count}]) Rect {{ width: 2, height: 9 }} }})
                    for (item in row.content) show(Circle {{ radius: 1, {relation} }})
                    row => {{ x: 9, gap: 1 }} dur 2s"
                )
            });
            let [extra] = medians(7, || {
                let [plain, related] = scripts.each_ref().map(|it| seconds_a_frame(it, 0.0, 200_000 / count));
                [related - plain]
            });
            format!("{:.2}", extra * 1e6 / f64::from(count))
        });
        println!("| `{name}` | {} |", costs.join(" | "));
    }
    let films = [1, 100].map(|count| {
        let scene = |index| {
            format!(
                "scene s{index} {{
                    def words = for (i in [1..100]) Text {{ text: '{index} {{i}}' }}
                    def grid = show(Grid {{ columns: 10, content: words, beside: stage, side: CENTER }})
                    show(Text {{ text: 'Title', beside: grid }})
                    grid.gap => 20 dur 3s
                }}\n"
            )
        };
        ((100 - count..100).map(scene).collect::<String>(), f64::from(3 * (count - 1)))
    });
    let [one, hundred] =
        medians(7, || films.each_ref().map(|(film, last)| seconds_a_frame(film, *last, 600) * 1e3));
    println!(
        "\nA frame of one scene takes {one:.3} ms, and as the last of 100 scenes {hundred:.3} ms ({:.2}×).",
        hundred / one
    );
}

fn growth(folder: &Folder) {
    println!(
        "| | seconds for 10,000 | for 100,000 | ratio | ratio of peak memory |\n| --- | --- | --- | --- | --- |"
    );
    type Script = fn(usize) -> String;
    let scripts: [(&str, Script); 5] = [
        ("nodes", |n| {
            format!(
                "Stage {{ content: for (i in [1..{n}]) Circle {{ x: i % 960, y: i % 541, radius: 3 }} }}"
            )
        }),
        ("steps on one target", |n| format!("var x = 0\nfor (i in [1..{n}]) x => by(1) dur 10ms")),
        ("staggered targets", |n| {
            format!(
                "stagger (1ms) {{ for (i in [1..{n}]) {{ def item = {{ v: 0 }}; item.v => 1 dur 1s }} }}"
            )
        }),
        ("triggers", |n| {
            format!("var x = 0\nfor (i in [1..{n}]) after (1ms) {{ trigger {{ x += 1 }} }}")
        }),
        ("lines of source", |n| (0..n).map(|line| format!("var v{line} = {line} * 2\n")).collect()),
    ];
    for (name, script) in scripts {
        let commands = [10_000, 100_000].map(|n| {
            folder.write(&format!("{n}.anim"), script(n));
            if name == "nodes" {
                format!("render {n}.anim -o out.png")
            } else {
                format!("{n}.anim --headless")
            }
        });
        let [small, large] = medians(7, || commands.each_ref().map(|command| run(folder, command)));
        let [little, much] = commands.map(|command| peak_memory(folder, &command));
        println!(
            "| {name} | {small:.3} | {large:.3} | {:.1} | {:.1} |",
            large / small,
            much / little
        );
    }
    println!(
        "\n| µs for a lookup in a Recording of | 1,000 samples | 1,000,000 samples |\n| --- | --- | --- |"
    );
    let lookups = [1000, 1_000_000].map(|count| {
        let script = format!("var path = Recording {{ samples: for (i in [0..<{count}]) {{ time: i * 1ms, x: i, y: sin(i) }} }}");
        let mut animation = anim::Animation::from_source(&script).unwrap();
        let began = Instant::now();
        animation.value("sizeof (for (i in [1..200000]) path.pointAt(i * 0.618034 % 1))").unwrap();
        began.elapsed().as_secs_f64() / 0.2
    });
    println!("| | {:.2} | {:.2} |", lookups[0], lookups[1]);
}

fn sizes(folder: &Folder) {
    println!("| kB | Lottie | SVG | MP4 | GIF |\n| --- | --- | --- | --- | --- |");
    folder.copy_in_examples();
    for example in common::examples() {
        let name = example.file_stem().unwrap().to_str().unwrap();
        if common::INTERACTIVE_EXAMPLES.contains(&name) || name == common::EXAMPLE_WITH_A_CLIP {
            continue;
        }
        let cells = ["json", "svg", "mp4", "gif"].map(|ending| {
            folder.anim(&format!("render {name}.anim -o out.{ending}")).succeeded();
            let plain = folder.read(&format!("out.{ending}")).len().div_ceil(1000);
            let zipped = folder
                .shell(&format!("gzip -9 < out.{ending}"))
                .succeeded()
                .bytes
                .len()
                .div_ceil(1000);
            if ["json", "svg"].contains(&ending) {
                format!("{plain} ({zipped})")
            } else {
                plain.to_string()
            }
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}

/// It needs the web build, and `npm ci` in `tests/javascript`.
fn web(_: &Folder) {
    let Some(chromium) = common::program("chromium") else {
        return println!("It needs `chromium`.");
    };
    let mut node = Command::new("node");
    node.arg(project("tests/javascript/web/figures.js")).env("CHROMIUM", chromium);
    assert!(node.status().unwrap().success());
}
