//! Changes of colour, by the formulas of CSS's filter functions.

#[derive(Clone, Copy, PartialEq)]
pub struct Adjustment {
    pub brightness: f64,
    pub contrast: f64,
    pub saturation: f64,
    /// In degrees.
    pub hue: f64,
}

/// How much red, green and blue count toward grey.
const LUMA: [f32; 3] = [0.213, 0.715, 0.072];
/// What the sine of a turn of hue adds to each channel.
const QUARTER_TURN: [[f32; 3]; 3] =
    [[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]];

impl Adjustment {
    pub const NONE: Adjustment =
        Adjustment { brightness: 1.0, contrast: 1.0, saturation: 1.0, hue: 0.0 };

    /// Takes and gives straight sRGB from 0 to 1, which is clamped after each of the four steps.
    pub fn function(self) -> impl Fn([f32; 3]) -> [f32; 3] {
        let [brightness, contrast, saturation] =
            [self.brightness, self.contrast, self.saturation].map(|it| it as f32);
        let (sin, cos) = ((self.hue % 360.0).to_radians() as f32).sin_cos();
        let unit = |channel: f32| channel.clamp(0.0, 1.0);
        let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        move |color| {
            let color =
                color.map(|channel| unit((unit(channel * brightness) - 0.5) * contrast + 0.5));
            let grey = dot(LUMA, color);
            let color = color.map(|channel| unit(grey + (channel - grey) * saturation));
            let grey = dot(LUMA, color);
            [0, 1, 2].map(|at| {
                unit(grey + (color[at] - grey) * cos + dot(QUARTER_TURN[at], color) * sin)
            })
        }
    }
}
