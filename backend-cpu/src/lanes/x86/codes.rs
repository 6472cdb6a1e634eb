//! Families of vector instructions.

use iced_x86::Code::{self, *};

// For lanes of 1, 2, 4 and 8 bytes, as far as they exist.
pub(super) const ADD: [Code; 4] = [
    VEX_Vpaddb_ymm_ymm_ymmm256,
    VEX_Vpaddw_ymm_ymm_ymmm256,
    VEX_Vpaddd_ymm_ymm_ymmm256,
    VEX_Vpaddq_ymm_ymm_ymmm256,
];
pub(super) const SUBTRACT: [Code; 4] = [
    VEX_Vpsubb_ymm_ymm_ymmm256,
    VEX_Vpsubw_ymm_ymm_ymmm256,
    VEX_Vpsubd_ymm_ymm_ymmm256,
    VEX_Vpsubq_ymm_ymm_ymmm256,
];
pub(super) const EQUAL: [Code; 4] = [
    VEX_Vpcmpeqb_ymm_ymm_ymmm256,
    VEX_Vpcmpeqw_ymm_ymm_ymmm256,
    VEX_Vpcmpeqd_ymm_ymm_ymmm256,
    VEX_Vpcmpeqq_ymm_ymm_ymmm256,
];
pub(super) const GREATER: [Code; 4] = [
    VEX_Vpcmpgtb_ymm_ymm_ymmm256,
    VEX_Vpcmpgtw_ymm_ymm_ymmm256,
    VEX_Vpcmpgtd_ymm_ymm_ymmm256,
    VEX_Vpcmpgtq_ymm_ymm_ymmm256,
];
pub(super) const MIN_SIGNED: [Code; 3] =
    [VEX_Vpminsb_ymm_ymm_ymmm256, VEX_Vpminsw_ymm_ymm_ymmm256, VEX_Vpminsd_ymm_ymm_ymmm256];
pub(super) const MIN_UNSIGNED: [Code; 3] =
    [VEX_Vpminub_ymm_ymm_ymmm256, VEX_Vpminuw_ymm_ymm_ymmm256, VEX_Vpminud_ymm_ymm_ymmm256];
pub(super) const MAX_SIGNED: [Code; 3] =
    [VEX_Vpmaxsb_ymm_ymm_ymmm256, VEX_Vpmaxsw_ymm_ymm_ymmm256, VEX_Vpmaxsd_ymm_ymm_ymmm256];
pub(super) const MAX_UNSIGNED: [Code; 3] =
    [VEX_Vpmaxub_ymm_ymm_ymmm256, VEX_Vpmaxuw_ymm_ymm_ymmm256, VEX_Vpmaxud_ymm_ymm_ymmm256];
pub(super) const BROADCAST: [Code; 4] = [
    VEX_Vpbroadcastb_ymm_xmmm8,
    VEX_Vpbroadcastw_ymm_xmmm16,
    VEX_Vpbroadcastd_ymm_xmmm32,
    VEX_Vpbroadcastq_ymm_xmmm64,
];
pub(super) const INSERT: [Code; 4] = [
    VEX_Vpinsrb_xmm_xmm_r32m8_imm8,
    VEX_Vpinsrw_xmm_xmm_r32m16_imm8,
    VEX_Vpinsrd_xmm_xmm_rm32_imm8,
    VEX_Vpinsrq_xmm_xmm_rm64_imm8,
];
pub(super) const EXTRACT: [Code; 4] = [
    VEX_Vpextrb_r32m8_xmm_imm8,
    VEX_Vpextrw_r32m16_xmm_imm8,
    VEX_Vpextrd_rm32_xmm_imm8,
    VEX_Vpextrq_rm64_xmm_imm8,
];

// Bytes shift as pairs.
pub(super) const SHIFT_LEFT: [Code; 4] = [
    VEX_Vpsllw_ymm_ymm_imm8,
    VEX_Vpsllw_ymm_ymm_imm8,
    VEX_Vpslld_ymm_ymm_imm8,
    VEX_Vpsllq_ymm_ymm_imm8,
];
pub(super) const SHIFT_RIGHT: [Code; 4] = [
    VEX_Vpsrlw_ymm_ymm_imm8,
    VEX_Vpsrlw_ymm_ymm_imm8,
    VEX_Vpsrld_ymm_ymm_imm8,
    VEX_Vpsrlq_ymm_ymm_imm8,
];

// For `F32` and `F64`.
pub(super) const ADD_FLOATS: [Code; 2] = [VEX_Vaddps_ymm_ymm_ymmm256, VEX_Vaddpd_ymm_ymm_ymmm256];
pub(super) const SUBTRACT_FLOATS: [Code; 2] =
    [VEX_Vsubps_ymm_ymm_ymmm256, VEX_Vsubpd_ymm_ymm_ymmm256];
pub(super) const MULTIPLY_FLOATS: [Code; 2] =
    [VEX_Vmulps_ymm_ymm_ymmm256, VEX_Vmulpd_ymm_ymm_ymmm256];
pub(super) const DIVIDE_FLOATS: [Code; 2] =
    [VEX_Vdivps_ymm_ymm_ymmm256, VEX_Vdivpd_ymm_ymm_ymmm256];
/// These two give their second operand if the two are equal or either is NaN.
pub(super) const MIN_FLOATS: [Code; 2] = [VEX_Vminps_ymm_ymm_ymmm256, VEX_Vminpd_ymm_ymm_ymmm256];
pub(super) const MAX_FLOATS: [Code; 2] = [VEX_Vmaxps_ymm_ymm_ymmm256, VEX_Vmaxpd_ymm_ymm_ymmm256];
pub(super) const MULTIPLY_ADD: [Code; 2] =
    [VEX_Vfmadd213ps_ymm_ymm_ymmm256, VEX_Vfmadd213pd_ymm_ymm_ymmm256];
pub(super) const ROOT: [Code; 2] = [VEX_Vsqrtps_ymm_ymmm256, VEX_Vsqrtpd_ymm_ymmm256];
pub(super) const ROUND: [Code; 2] = [VEX_Vroundps_ymm_ymmm256_imm8, VEX_Vroundpd_ymm_ymmm256_imm8];
pub(super) const COMPARE_FLOATS: [Code; 2] =
    [VEX_Vcmpps_ymm_ymm_ymmm256_imm8, VEX_Vcmppd_ymm_ymm_ymmm256_imm8];

/// What [`COMPARE_FLOATS`] asks.
#[derive(Clone, Copy)]
pub(super) enum Predicate {
    Equal = 0,
    Less = 1,
    LessOrEqual = 2,
    NotEqual = 4,
    /// Neither is NaN.
    Ordered = 7,
}

/// Where [`ROUND`] goes.
#[derive(Clone, Copy)]
pub(super) enum Rounding {
    Even = 8,
    Down = 9,
    Up = 10,
    ToZero = 11,
}

/// The load that extends numbers of `from` bytes to wider lanes of `to` bytes.
pub(super) fn extending(from: u32, to: u32, is_signed: bool) -> Code {
    let codes = match (from, to) {
        (1, 2) => [VEX_Vpmovzxbw_ymm_xmmm128, VEX_Vpmovsxbw_ymm_xmmm128],
        (1, 4) => [VEX_Vpmovzxbd_ymm_xmmm64, VEX_Vpmovsxbd_ymm_xmmm64],
        (1, _) => [VEX_Vpmovzxbq_ymm_xmmm32, VEX_Vpmovsxbq_ymm_xmmm32],
        (2, 4) => [VEX_Vpmovzxwd_ymm_xmmm128, VEX_Vpmovsxwd_ymm_xmmm128],
        (2, _) => [VEX_Vpmovzxwq_ymm_xmmm64, VEX_Vpmovsxwq_ymm_xmmm64],
        _ => [VEX_Vpmovzxdq_ymm_xmmm128, VEX_Vpmovsxdq_ymm_xmmm128],
    };
    codes[usize::from(is_signed)]
}

/// The member of a family for numbers of this many bytes.
pub(super) fn sized<const N: usize>(family: [Code; N], bytes: u32) -> Code {
    family[bytes.ilog2() as usize]
}
