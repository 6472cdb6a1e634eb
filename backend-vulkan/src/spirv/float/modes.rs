//! The float execution modes that a shader declares.

use rspirv::spirv::{Capability, ExecutionMode};

use super::FloatPolicy;
use crate::runtime::{FloatControls, Independence, Offer};

/// A mode, the capability that it needs, and the width in bits that it is for.
type Mode = (Capability, ExecutionMode, u32);

/// As much of IEEE 754 as `controls` allow and `policy` wants.
///
/// Shaders have no 16-bit arithmetic, yet that width is declared too. Some devices take a mode only
/// for several widths together, and NVIDIA's keep most `f32` subnormals only once it is.
pub(crate) fn modes(controls: &FloatControls, policy: FloatPolicy) -> Vec<Mode> {
    use {Capability as C, ExecutionMode as M};
    let wanted = [
        (
            C::RoundingModeRTE,
            M::RoundingModeRTE,
            controls.rounding,
            [true, !policy.default_rounding, true],
        ),
        (C::DenormPreserve, M::DenormPreserve, controls.subnormals, [!policy.may_flush; 3]),
        (C::SignedZeroInfNanPreserve, M::SignedZeroInfNanPreserve, controls.specials, [true; 3]),
    ];
    let declared = wanted.into_iter().flat_map(|(capability, mode, offer, wanted)| {
        let widths = [16, 32, 64].into_iter().zip(granted(offer, wanted));
        widths.filter_map(move |(bits, granted)| granted.then_some((capability, mode, bits)))
    });
    declared.collect()
}

/// Of the `wanted` widths, those that are offered together with every width that they are tied to.
fn granted(offer: Offer, wanted: [bool; 3]) -> [bool; 3] {
    let [half, single, double] = [0, 1, 2].map(|width| offer.widths[width] && wanted[width]);
    match offer.independence {
        Independence::All => [half, single, double],
        Independence::Single => [half && double, single, half && double],
        Independence::None => [half && single && double; 3],
    }
}

#[cfg(test)]
mod tests {
    use Independence::{All, None, Single};

    use super::*;

    /// `widths` has a binary digit for each of 16, 32 and 64 bits.
    fn offer(widths: u32, independence: Independence) -> Offer {
        Offer { widths: [4, 2, 1].map(|digit| widths & digit != 0), independence }
    }

    /// The widths of rounding, subnormals and special values, in the digits of [`offer`].
    fn declared(controls: &FloatControls, policy: FloatPolicy) -> [u32; 3] {
        use ExecutionMode::*;
        let modes = modes(controls, policy);
        [RoundingModeRTE, DenormPreserve, SignedZeroInfNanPreserve]
            .map(|kind| modes.iter().filter(|mode| mode.1 == kind).map(|mode| 64 / mode.2).sum())
    }

    /// The Mesa drivers' properties are those of version 26.1.
    #[test]
    fn each_vendor_gets_all_that_it_can_give() {
        let vendors = [
            ("AMD from Vega on", (0b111, Single), (0b111, Single), 0b111, [0b111, 0b111, 0b111]),
            ("AMD Polaris", (0b011, All), (0b011, All), 0b011, [0b011, 0b011, 0b011]),
            ("Intel", (0b111, None), (0b111, All), 0b111, [0b111, 0b111, 0b111]),
            ("NVIDIA 580", (0b111, All), (0b100, All), 0b111, [0b111, 0b100, 0b111]),
            ("NVK", (0b111, All), (0b111, All), 0b111, [0b111, 0b111, 0b111]),
            ("MoltenVK", (0b110, None), (0b000, None), 0b111, [0b000, 0b000, 0b111]),
            ("Apple under Linux", (0b110, All), (0b100, All), 0b110, [0b110, 0b100, 0b110]),
            ("Mali Valhall", (0b110, All), (0b111, None), 0b110, [0b110, 0b111, 0b110]),
            ("Adreno 750", (0b110, All), (0b000, All), 0b110, [0b110, 0b000, 0b110]),
        ];
        for (name, rounding, subnormals, specials, expected) in vendors {
            let controls = FloatControls {
                rounding: offer(rounding.0, rounding.1),
                subnormals: offer(subnormals.0, subnormals.1),
                specials: offer(specials, All),
            };
            assert_eq!(declared(&controls, FloatPolicy::default()), expected, "{name}");
        }
    }

    /// The rules are VUID-RuntimeSpirv-06289 to 06292, and that a mode must be supported.
    #[test]
    fn any_device_gets_the_most_that_the_specification_allows() {
        let is_legal = |declared: u32, offered: u32, independence| {
            let tied: &[u32] = match independence {
                All => &[declared],
                Single => &[0b000, 0b010, 0b101, 0b111],
                None => &[0b000, 0b111],
            };
            declared & !offered == 0 && tied.contains(&declared)
        };
        for (offered, independence) in (0..8).flat_map(|n| [(n, All), (n, Single), (n, None)]) {
            let both = offer(offered, independence);
            let controls = FloatControls { rounding: both, subnormals: both, ..Default::default() };
            let most = (0..8).filter(|&n| is_legal(n, offered, independence)).max().unwrap();
            assert_eq!(declared(&controls, FloatPolicy::default()), [most, most, 0]);

            let fast =
                FloatPolicy { default_rounding: true, may_flush: true, ..Default::default() };
            let [rounding, subnormals, _] = declared(&controls, fast);
            assert!(is_legal(rounding, offered, independence) && rounding & 0b010 == 0);
            assert_eq!(subnormals, 0);
        }
    }
}
