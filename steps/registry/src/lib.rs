//! The `digital-twin-registry/*` steps.

mod consumer;
mod criteria;
mod provider;
mod registry;
mod submodel;
mod wizard;

#[cfg(test)]
mod tests;

testlab_sdk::export! {
    name: "registry",
    summary: "Registers, finds and reads digital twins, and stores their submodels.",
    steps: [
        provider::CreateShellDescriptor,
        provider::CreateSubmodelDescriptor,
        provider::GetShellDescriptor,
        provider::DeleteShellDescriptor,
        provider::LookupShells,
        wizard::ShellWizard,
        wizard::SubmodelWizard,
        consumer::GetShellDescriptor,
        consumer::GetShellDescriptors,
        consumer::LookupShell,
        consumer::LookupShellsByAssetLink,
        submodel::Upload,
        submodel::Delete,
    ]
}
