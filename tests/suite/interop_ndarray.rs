//! ndarray's arrays and views as inputs and outputs.

use zipwise::ndarray::{ArcArray, Array2, Array3, ArrayD, Axis, IxDyn, arr0, array, s};
use zipwise::prelude::*;

use crate::common::{cpu, devices};

fn cube() -> Array3<i32> {
    Array3::from_shape_fn((4, 5, 6), |(z, y, x)| (100 * z + 10 * y + x) as i32)
}

fn views_arrive_in_logical_order(dev: &Device) {
    let (cube, line) = (cube(), array![7, 8, 9]);
    let views = [
        cube.view().into_dyn(),
        cube.t().into_dyn(),
        cube.view().permuted_axes([1, 0, 2]).into_dyn(),
        cube.slice(s![..;-1, 1..;2, ..;-3]).into_dyn(),
        cube.slice(s![2, .., 3]).into_dyn(),
        cube.slice(s![1..2, 2..3, ..]).into_dyn(),
        cube.slice(s![.., 2..2, ..;2]).into_dyn(),
        line.broadcast((2, 4, 3)).unwrap().into_dyn(),
    ];
    for view in views {
        let expected: Vec<_> = view.iter().map(|x| x + 1).collect();
        let next = kernel!(|x: i32| x + 1);
        assert_eq!(zip((&view,)).map(next).to_vec(dev).unwrap(), expected, "{view:?}");
        assert_eq!(zip((view.clone(),)).map(next).to_vec(dev).unwrap(), expected, "{view:?}");
    }
    assert_eq!(zip((&arr0(5_u8),)).to_vec(dev).unwrap(), [5]);
}

fn views_are_written_in_logical_order(dev: &Device) {
    let a = array![[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let (mut wide, mut large) =
        (Array2::from_elem((3, 4), -1.0_f64), Array2::from_elem((2, 3), false));
    let outputs = (wide.slice_mut(s![.., ..;2]).reversed_axes(), &mut large);
    let split = kernel!(|a: f32, i: usize| (a as f64 + 10.0 * i as f64, a > 4.0));
    transform(dev, (&a, indices(6)), outputs, split).unwrap();
    assert_eq!(
        wide,
        array![[1.0, -1.0, 34.0, -1.0], [12.0, -1.0, 45.0, -1.0], [23.0, -1.0, 56.0, -1.0]]
    );
    assert_eq!(large, array![[false, false, false], [false, true, true]]);

    // Two interleaved views of one array, of elements with an unusual size.
    let mut triples = Array2::from_shape_fn((3, 2), |(y, x)| [y as u8, x as u8, 9]);
    let (left, right) = triples.view_mut().split_at(Axis(1), 1);
    let swap = kernel!(|a: &mut [u8; 3], b: &mut [u8; 3]| (*a, *b) = (*b, *a));
    zip((left, right)).for_each(dev, swap).unwrap();
    assert_eq!(triples, Array2::from_shape_fn((3, 2), |(y, x)| [y as u8, 1 - x as u8, 9]));
}

#[test]
fn views_are_read_and_written_on_every_device() {
    for dev in devices() {
        views_arrive_in_logical_order(&dev);
        views_are_written_in_logical_order(&dev);
    }
}

#[test]
fn cpu_memory_of_strided_views() {
    views_arrive_in_logical_order(&cpu());
    views_are_written_in_logical_order(&cpu());
}

#[test]
fn a_view_longer_than_one_copying_task_is_whole() {
    let source = Array2::from_shape_fn((301, 499), |(y, x)| (499 * y + x) as u32);
    let mut out = Array2::zeros((301, 499));
    for dev in devices() {
        out.fill(0_u32);
        zip((source.t(),)).write(&dev, out.view_mut().reversed_axes()).unwrap();
        assert_eq!(out, source);
    }
}

#[test]
fn a_shared_array_is_copied_before_it_is_written() {
    let kept = ArcArray::from_vec(vec![1_u8, 2]);
    let mut changed = kept.clone();
    zip((&mut changed,)).for_each(&cpu(), kernel!(|x: &mut u8| *x += 1)).unwrap();
    assert_eq!((kept.to_vec(), changed.to_vec()), (vec![1, 2], vec![2, 3]));
}

#[test]
fn a_shape_mismatch_names_both_shapes_and_writes_nothing() {
    let (a, b) = (Array2::<f32>::zeros((2, 3)), ArrayD::<f32>::zeros(IxDyn(&[2, 4])));
    let mut out = Array2::from_elem((2, 3), 7.0_f32);
    for dev in devices() {
        let error = zip((&a, a.t())).count(&dev).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LengthMismatch);
        assert_eq!(error.to_string(), "input 1 has shape [3, 2], but input 0 has shape [2, 3]");
        let error = zip((&a, &b)).count(&dev).unwrap_err();
        assert_eq!(error.to_string(), "input 1 has shape [2, 4], but input 0 has shape [2, 3]");
        let error = zip((&a,)).write(&dev, out.view_mut().reversed_axes()).unwrap_err();
        assert_eq!(error.to_string(), "output 0 has shape [3, 2], but input 0 has shape [2, 3]");
        assert_eq!(out, Array2::from_elem((2, 3), 7.0));
    }
}

#[test]
fn views_serve_reductions_and_cross_checks() {
    let cube = cube();
    let plan = zip((cube.t(),)).map(kernel!(|x: i32| x as f32 / 7.0));
    for dev in devices() {
        assert!(plan.cross_check(&dev).unwrap().passed());
        assert_eq!(
            zip((cube.slice(s![.., 1, ..]),)).sum(&dev).unwrap(),
            cube.slice(s![.., 1, ..]).sum()
        );
    }
}

#[test]
fn the_shape_of_a_grid_s_indices_is_held_against_an_array_s() {
    let (mut flat, mut plane) = (vec![0; 6], Array2::<i32>::zeros((2, 3)));
    let place = kernel!(|x: i32, y: i32| 10 * y + x);
    for dev in devices() {
        let error = indices_2d(2, 3).map(place).write(&dev, &mut plane).unwrap_err();
        let text = error.to_string();
        assert_eq!(error.kind(), ErrorKind::LengthMismatch);
        assert!(
            text.starts_with("output 0 has shape [2, 3]") && text.ends_with("(3, 2)"),
            "{text}"
        );
        assert!(zip((&plane, indices_2d(2, 3))).count(&dev).is_err());
        let (cube, (depth, height, width)) = (cube(), cube().dim());
        assert!(zip((indices_3d(depth, height, width), &cube)).count(&dev).is_err());
        assert!(zip((indices_3d(width, height, depth), &cube)).count(&dev).is_ok());

        indices_2d(3, 2).map(place).write(&dev, &mut plane).unwrap();
        assert_eq!(plane, Array2::from_shape_fn((2, 3), |(y, x)| (10 * y + x) as i32));
        // A line has no shape to disagree with.
        let line = zipwise::ndarray::aview_mut1(&mut flat);
        indices_2d(2, 3).map(place).write(&dev, line).unwrap();
    }
}

#[test]
fn a_kernel_indexes_a_captured_view() {
    let cube = cube();
    for dev in devices() {
        for matrix in [cube.slice(s![1, .., ..]), cube.slice(s![..;-1, 2, 1..;2]).reversed_axes()] {
            let line = matrix.row(0);
            let dots = indices(matrix.nrows()).map(kernel!(|y: usize| (0..matrix.ncols())
                .map(|x| matrix[[y, x]] * line[x])
                .sum::<i32>()));
            assert_eq!(dots.to_vec(&dev).unwrap(), matrix.dot(&line).to_vec());
            // This cell would be in the array, if the lines were joined.
            let error =
                indices(9).map(kernel!(|x: usize| matrix[[0, x]])).to_vec(&dev).unwrap_err();
            assert_eq!(
                (error.kind(), error.row()),
                (ErrorKind::IndexOutOfBounds, Some(matrix.ncols()))
            );
        }
        let corner = indices(1).map(kernel!(|_: usize| cube[[3, 4, 5]] + cube.len() as i32));
        assert_eq!(corner.to_vec(&dev).unwrap(), [345 + 120]);
    }
}
