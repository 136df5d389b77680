//! Where local variables have values (IEEE 1800, 16.10 and F.5.4).

/// One bit for each local variable.
pub type Variables = u64;

/// What a sequence or a property does with the variables. The default is nothing.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    /// The variables that may be read before they are assigned.
    pub needs: Variables,
    /// The variables that may be read where they have no value, whatever flows in.
    pub lacks: Variables,
    /// The variables that have a value after every match, and those that may have none, whatever flows in.
    gives: Variables,
    blocks: Variables,
    assigns: Variables,
}

impl Flow {
    pub fn reading(needs: Variables) -> Flow {
        Flow { needs, ..Flow::default() }
    }

    pub fn assigning(variable: usize, needs: Variables) -> Flow {
        Flow { gives: 1 << variable, assigns: 1 << variable, ..Flow::reading(needs) }
    }

    pub fn then(self, next: Flow) -> Flow {
        Flow {
            needs: self.needs | next.needs & !self.gives,
            lacks: self.lacks | next.lacks | next.needs & self.blocks,
            gives: self.gives & !next.blocks | next.gives,
            blocks: self.blocks & !next.gives | next.blocks,
            assigns: self.assigns | next.assigns,
        }
    }

    pub fn or(self, other: Flow) -> Flow {
        Flow {
            needs: self.needs | other.needs,
            lacks: self.lacks | other.lacks,
            gives: self.gives & other.gives,
            blocks: self.blocks | other.blocks,
            assigns: self.assigns | other.assigns,
        }
    }

    /// The flow of two operands of `and`. A variable that both assign has no value afterwards.
    pub fn and(self, other: Flow) -> Flow {
        let (either, both) = (self.or(other), self.assigns & other.assigns);
        Flow { gives: (self.gives | other.gives) & !both, blocks: either.blocks | both, ..either }
    }
}
