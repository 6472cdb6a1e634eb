//! A shader that the driver refuses is built again in another form.

use zipwise::__private::testing::{self, Failure, Injection, Options};
use zipwise::prelude::*;

#[test]
fn a_refused_shader_is_built_in_two_more_ways() {
    let dev = testing::open(&Options::from_env(true).unwrap()).unwrap();
    let refuse = |count| {
        let failure = Failure::Other("refused".to_owned());
        let function = "vkCreateComputePipelines";
        testing::inject(&dev, Some(Injection { function, failure, skip: 0, count }));
    };
    macro_rules! steps {
        () => {
            indices(5).map(kernel!(|n: usize| {
                let mut sum = 0;
                for i in 0..n {
                    sum += if i == 0 { 100 } else { 12 / i };
                }
                sum
            }))
        };
    }
    refuse(1);
    assert_eq!(steps!().to_vec(&dev).unwrap(), [0, 100, 112, 118, 122]);
    refuse(2);
    assert_eq!(steps!().to_vec(&dev).unwrap(), [0, 100, 112, 118, 122]);
    refuse(3);
    assert_eq!(steps!().to_vec(&dev).unwrap_err().kind(), ErrorKind::Driver);
}
