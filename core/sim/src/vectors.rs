//! Chooses the vector instructions, once the program runs.

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vectors(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Vectors {
    /// Those that every processor of this architecture has.
    pub const BASELINE: Vectors = Vectors(Kind::Baseline);

    /// Each set that this processor has, the widest last.
    pub fn available() -> impl Iterator<Item = Vectors> {
        let kinds = [
            Some(Kind::Baseline),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2").then_some(Kind::Avx2),
            #[cfg(target_arch = "x86_64")]
            (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl"))
                .then_some(Kind::Avx512),
        ];
        kinds.into_iter().flatten().map(Vectors)
    }

    pub fn widest() -> Vectors {
        Vectors::available().last().unwrap_or(Vectors::BASELINE)
    }

    /// Does some work with these instructions. They reach only the code that is inlined into `work`.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn apply<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: only `available` makes a kind other than the baseline, and only if the processor has it.
        match self.0 {
            Kind::Baseline => work(),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { with_avx2(work) },
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { with_avx512(work) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512vl")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}
