//! Chooses the next variable to decide: one from recent conflicts if there is any, and else the next in the scope.

const DECAY: f32 = 0.95;
/// A variable is *hot* while its activity is above this part of what a conflict adds now.
const HOT: f32 = 1e-6;
const RESCALE: f32 = 1e30;
const ABSENT: u32 = u32::MAX;

#[derive(Clone)]
pub struct Order {
    activity: Vec<f32>,
    step: f32,
    /// The hot variables of the scope, and each variable's place there.
    heap: Vec<u32>,
    places: Vec<u32>,
    /// The variables of the scope before this one have values.
    pub cursor: usize,
    /// Many queries end without a decision, so the heap is filled only for the first.
    pub is_filled: bool,
}

impl Order {
    pub fn new(variables: usize) -> Order {
        let (activity, places) = (vec![0.0; variables], vec![ABSENT; variables]);
        Order { activity, step: 1.0, heap: Vec::new(), places, cursor: 0, is_filled: false }
    }

    pub fn grow(&mut self, variables: usize) {
        self.activity.resize(variables, 0.0);
        self.places.resize(variables, ABSENT);
    }

    pub fn clear(&mut self) {
        self.heap.drain(..).for_each(|variable| self.places[variable as usize] = ABSENT);
        (self.cursor, self.is_filled) = (0, false);
    }

    /// Notes that a variable has no value.
    #[inline]
    pub fn offer(&mut self, variable: usize) {
        if self.activity[variable] > self.step * HOT && self.places[variable] == ABSENT {
            self.heap.push(variable as u32);
            self.rise(self.heap.len() - 1);
        }
    }

    #[inline]
    pub fn bump(&mut self, variable: usize) {
        self.activity[variable] += self.step;
        if self.places[variable] != ABSENT {
            self.rise(self.places[variable] as usize);
        }
    }

    pub fn decay(&mut self) {
        self.step /= DECAY;
        if self.step > RESCALE {
            // Numbers too small for a normal float are slow on some processors.
            self.activity.iter_mut().for_each(|it| *it = if *it > 1e20 { *it / RESCALE } else { 0.0 });
            self.step /= RESCALE;
        }
    }

    #[inline]
    pub fn hottest(&mut self) -> Option<usize> {
        let (&top, last) = (self.heap.first()?, self.heap.len() - 1);
        let moved = self.heap[last];
        self.heap.truncate(last);
        self.places[top as usize] = ABSENT;
        if last > 0 {
            let (mut place, activity) = (0, self.activity[moved as usize]);
            while let Some(&left) = self.heap.get(2 * place + 1) {
                let (child, other) = match self.heap.get(2 * place + 2) {
                    Some(&right) if self.activity[right as usize] > self.activity[left as usize] => {
                        (2 * place + 2, right)
                    }
                    _ => (2 * place + 1, left),
                };
                if self.activity[other as usize] <= activity {
                    break;
                }
                self.put(place, other);
                place = child;
            }
            self.put(place, moved);
        }
        Some(top as usize)
    }

    #[inline]
    fn rise(&mut self, mut place: usize) {
        let variable = self.heap[place];
        let activity = self.activity[variable as usize];
        while place > 0 && self.activity[self.heap[(place - 1) / 2] as usize] < activity {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, variable);
    }

    #[inline]
    fn put(&mut self, place: usize, variable: u32) {
        (self.heap[place], self.places[variable as usize]) = (variable, place as u32);
    }
}
