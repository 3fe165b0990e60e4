//! The sound device, through miniaudio, which finds the system's libraries as it runs.

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use crate::media::mixing::Sample;

/// Two or three of these wait in the device, which is about as long as a picture takes to the screen.
const PERIOD_MILLIS: u32 = 5;

/// It calls `fill` until what this gives is dropped.
pub fn open(
    mut fill: impl FnMut(&mut [Sample]) + Send + 'static,
) -> Result<impl Sized, &'static str> {
    const NO_DEVICE: &str = "there is no sound device";
    // Not the null backend, which would succeed in silence. And with no card, ALSA fills the terminal.
    let alsa = std::path::Path::new("/dev/snd").exists().then_some(Backend::Alsa);
    let backends =
        [Backend::Wasapi, Backend::CoreAudio, Backend::PulseAudio].into_iter().chain(alsa);
    let context =
        ContextBuilder::new().preferred_backends(backends).build().map_err(|_| NO_DEVICE)?;
    let mut device = DeviceBuilder::playback()
        .f32()
        .context(&context)
        .playback_channels(2)
        .sample_rate(SampleRate::Sr48000)
        .period_size_millis(PERIOD_MILLIS)
        .with_callback(move |_, out| fill(out.as_chunks_mut().0))
        .map_err(|_| NO_DEVICE)?;
    device.device_start().map_err(|_| NO_DEVICE)?;
    Ok((device, context))
}
