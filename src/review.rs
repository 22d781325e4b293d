//! From the analyses of a run's plans to their reports. A secret of any plan is masked in all of them.

use crate::base::threads;
use crate::eval::Inventory;
use crate::explain::access;
use crate::explain::analysis::Analysis;
use crate::explain::blame::{self, Case, Definitions};
use crate::explain::blocked;
use crate::explain::causes;
use crate::explain::effects::{self, Coverage};
use crate::explain::exposure;
use crate::explain::forecast::{self, Prospect};
use crate::explain::objects::{RunObjects, StudiedStack};
use crate::explain::outcome::{self, InvalidValue, OutcomeInputs};
use crate::explain::stacks::{self, Gone, Home, Missing, Needs, Stack, Tool};
use crate::explain::trace;
use crate::input::notice::Notice;
use crate::redact::{Secrets, StackLabels};
use crate::report::{self, Options, Question, Report, StackName, StageResults, Wanted, WhyAnswer};

/// One stack of the run.
pub struct RunMember {
    /// None for a plan that stands alone.
    pub label: Option<String>,
    /// The label names a stack. It does not for a plan that was given by itself, or as the directory that holds it.
    pub is_named: bool,
    /// A plan of the other run, where two are compared, was made in the same directory.
    pub shares_directory: bool,
    pub home: Home,
    pub plan: Result<Analysis, Missing>,
}

/// A member, with what its own plan tells.
struct Studied {
    member: RunMember,
    results: StageResults,
    /// What its outputs will be, for the stacks that read them.
    prospects: Vec<Prospect>,
    invalid_values: Vec<InvalidValue>,
    /// The answer to `why`, if that asks about a line, a local or a variable.
    answer: Option<WhyAnswer>,
}

/// The reports of each run. There are two runs where plans are compared.
pub fn reports<const RUNS: usize>(runs: [Vec<RunMember>; RUNS], options: &Options) -> [Vec<Report>; RUNS] {
    let analyses = runs.iter().flatten().filter_map(|member| member.plan.as_ref().ok());
    let plans = analyses.map(|analysis| (&analysis.plan, &analysis.declared));
    let secrets = Secrets::new(plans, options.masks);
    let mut reports = threads::each(runs.into(), |members| of_run(members, &secrets, options)).into_iter();
    std::array::from_fn(|_| reports.next().unwrap_or_default())
}

pub fn of_run(members: Vec<RunMember>, secrets: &Secrets, options: &Options) -> Vec<Report> {
    let is_alone = members.len() == 1;
    let labels = secrets.stack_labels(members.iter().filter_map(|member| member.label.as_deref()));
    let coverage = match options.compares_plans {
        true => Some(Coverage::Whole),
        false => (members.len() >= report::MIN_GROUP).then_some(Coverage::Computation),
    };
    let mut studied = threads::each(members, |member| study(member, secrets, options, coverage));
    let finds_outcomes = options.explain && options.wanted >= Wanted::Outcomes;
    if finds_outcomes {
        study_objects(&mut studied, &labels, secrets, options.wanted);
    }
    let may_read_others = !is_alone || matches!(studied[0].member.home.tool, Tool::Terragrunt(_));
    let needs = if finds_outcomes && may_read_others { needs(&studied, &labels, secrets) } else { Vec::new() };
    let needs = needs.into_iter().chain(std::iter::repeat_with(Needs::default));
    threads::each(studied.into_iter().zip(needs).collect(), |(one, needs)| {
        report(one, needs, &labels, secrets, options)
    })
}

/// `coverage` is None where nothing is compared with the plan.
fn study(member: RunMember, secrets: &Secrets, options: &Options, coverage: Option<Coverage>) -> Studied {
    let mut studied = Studied {
        member,
        results: StageResults::default(),
        prospects: Vec::new(),
        invalid_values: Vec::new(),
        answer: None,
    };
    if let (Ok(analysis), Some(coverage)) = (&studied.member.plan, coverage) {
        let inventory = Inventory::new(&analysis.plan, &analysis.instances);
        let (context, disk) = analysis.configuration.as_planned(&inventory, studied.member.shares_directory);
        studied.results.effects = effects::find(context, disk, secrets, coverage);
    }
    let (Ok(analysis), true) = (&mut studied.member.plan, options.explain) else { return studied };
    // The report is the largest thing that we build, so these make room for it.
    let (assignments, base) = (std::mem::take(&mut analysis.assignments), analysis.base.take());
    let inventory = Inventory::new(&analysis.plan, &analysis.instances);
    let (context, trusts_source) = (analysis.configuration.context(&inventory), analysis.configuration.is_trusted());
    let unknowns = trace::origins(&inventory, &assignments, secrets, context.root.has_source_code);
    if options.wanted == Wanted::Values {
        studied.results.unknowns = unknowns;
        return studied;
    }
    // Terragrunt copies and generates files that no commit holds, so its base says nothing of them.
    let base_files = if analysis.unit.is_none() { base.as_ref().map(|base| &*base.files) } else { None };
    let (forecasts, prospects) =
        forecast::forecast(context, base_files, &assignments, &unknowns, secrets, trusts_source);
    let inputs = OutcomeInputs { context, assignments: &assignments, forecasts: &forecasts, secrets, trusts_source };
    // The search for causes ends with work for one core. The search for invalid values runs beside it, to use the other.
    let (invalid_values, mut causes) = threads::both_if_long(
        analysis.plan.changes.len(),
        || outcome::invalid_values(&inputs),
        || causes::analyse(context, &assignments, &unknowns, &forecasts, secrets),
    );
    // A module that Terragrunt downloads is in no commit, and source that is not the plan's may lack a `removed` block.
    let has_own_base = trusts_source && !analysis.unit.as_ref().is_some_and(|unit| unit.is_downloaded);
    let own_base = if has_own_base { base.as_ref().map(|base| &*base.files) } else { None };
    causes::add_lost_safeguards(&mut causes, context, own_base, secrets);
    let (var_files, unit) = (&analysis.var_files, analysis.unit.as_ref());
    let case = Case { context, causes: &causes, forecasts: &forecasts, secrets, var_files, unit, trusts_source };
    let (mut blame, mut notice) = base.map(|base| blame::blame(&case, &base)).unwrap_or_default();
    let edited = context.files.map(|files| files.edited_since_plan()).unwrap_or_default();
    if !edited.is_empty() {
        // A file that was not read looks like one that the edits remove.
        (blame, notice) = (None, Some(Notice::EditedFiles { files: edited }));
    }
    let answer = options.question.and_then(|question| {
        let of_edit = blame.as_ref().and_then(|blame| WhyAnswer::about_edit(blame, question, secrets));
        of_edit.or_else(|| Some(WhyAnswer::Reach { reach: blame::reach(&case, question)?, is_edit: false }))
    });
    let obstacles = blocked::find(context, secrets, trusts_source);
    threads::free_if_long(analysis.plan.changes.len(), assignments);
    analysis.notices.extend(notice);
    let results = StageResults { unknowns, forecasts, causes, blame, obstacles, ..studied.results };
    Studied { results, prospects, invalid_values, answer, ..studied }
}

/// Runs the stages that also read unchanged objects. One stack can harm those of another, so they see all plans together.
fn study_objects(studied: &mut [Studied], labels: &StackLabels, secrets: &Secrets, wanted: Wanted) {
    let mut planned: Vec<&mut Studied> = studied.iter_mut().filter(|one| one.member.plan.is_ok()).collect();
    let invalid_values = planned.iter_mut().map(|one| std::mem::take(&mut one.invalid_values)).collect();
    let analyses = || planned.iter().filter_map(|one| one.member.plan.as_ref().ok());
    let inventories: Vec<_> = analyses().map(|analysis| Inventory::new(&analysis.plan, &analysis.instances)).collect();
    let stacks = planned.iter().zip(analyses()).zip(&inventories).map(|((one, analysis), inventory)| StudiedStack {
        label: labels.of(one.member.label.as_deref().unwrap_or(".")),
        context: analysis.configuration.context(inventory),
        unknowns: &one.results.unknowns,
        forecasts: &one.results.forecasts,
        causes: &one.results.causes,
    });
    let found: Vec<_> = {
        let stacks: Vec<_> = stacks.collect();
        let objects = RunObjects::new(&stacks);
        let length = objects.stacks.iter().map(|stack| stack.plan().changes.len()).sum();
        let of_stack = |stack| match wanted {
            Wanted::Everything => (exposure::find(stack, secrets), access::find(stack, secrets)),
            _ => Default::default(),
        };
        let (outcomes, others) = threads::both_if_long(
            length,
            || outcome::predict(&objects, invalid_values, secrets),
            || Vec::from_iter(objects.stacks.iter().map(of_stack)),
        );
        outcomes.into_iter().zip(others).collect()
    };
    drop(inventories);
    for (Studied { results, .. }, found) in planned.into_iter().zip(found) {
        (results.outcomes, (results.exposures, results.access)) = found;
    }
}

fn needs(studied: &[Studied], labels: &StackLabels, secrets: &Secrets) -> Vec<Needs> {
    let analyses = || studied.iter().map(|one| one.member.plan.as_ref().ok().filter(|it| !it.plan.errored));
    let inventories: Vec<_> =
        analyses().map(|analysis| Some(Inventory::new(&analysis?.plan, &analysis?.instances))).collect();
    let stacks = studied.iter().zip(analyses()).zip(&inventories).map(|((one, analysis), inventory)| {
        let configuration = analysis.map(|analysis| &analysis.configuration);
        let name = one.member.label.as_deref().unwrap_or(".");
        Stack {
            name,
            label: labels.of(name),
            home: &one.member.home,
            context: configuration.zip(inventory.as_ref()).map(|(it, inventory)| it.context(inventory)),
            prospects: &one.prospects,
            is_excluded: one.member.plan.as_ref().is_err_and(|missing| missing.kind == Gone::Excluded),
            is_located: match (&one.member.home.tool, configuration) {
                (Tool::Terragrunt(tree), _) => tree.is_some(),
                (Tool::Terraform, Some(it)) => it.dir().is_some() && it.root().has_source_code,
                (Tool::Terraform, None) => one.member.home.dir.is_some(),
            },
            trusts_source: configuration.is_some_and(|it| it.is_trusted() && it.root().has_all_source_code()),
        }
    });
    stacks::follow(&stacks.collect::<Vec<_>>(), secrets)
}

fn report(studied: Studied, needs: Needs, labels: &StackLabels, secrets: &Secrets, options: &Options) -> Report {
    let Studied { member: RunMember { label, is_named, plan, .. }, results, answer, .. } = studied;
    let stack = StackName { label: label.map(|name| labels.of(&name)), is_named };
    let Analysis { mut plan, instances, configuration, notices, var_files, .. } = match plan {
        Ok(analysis) => analysis,
        Err(Missing { kind, reason, after }) => {
            let (reason, after) = (reason.map(|text| secrets.label(&text.into())), after.map(|name| labels.of(&name)));
            return report::without_plan(stack, Missing { kind, reason, after }, options);
        }
    };
    let question = options.question.map(|text| {
        let inventory = Inventory::new(&plan, &instances);
        let definitions =
            Definitions::new(configuration.root(), configuration.context(&inventory), secrets, &var_files);
        Question { text, answer, definitions }
    });
    let length = plan.changes.len();
    threads::free_if_long(length, instances);
    let report =
        report::build(&mut plan, secrets, stack, StageResults { needs, notices, ..results }, question, options);
    threads::free_if_long(length, plan);
    report
}
