//! From the analyses of a run's plans to their reports. A secret of any plan is masked in all of them.

use crate::address::Instance;
use crate::analysis::Analysis;
use crate::blame::{self, Blame, Case, Definitions, Reach};
use crate::config::edits::Side;
use crate::config::join_dir;
use crate::eval::Inventory;
use crate::plan::Owner;
use crate::redact::Secrets;
use crate::report::{self, Answer, Findings, Options, Report};
use crate::value::Location;
use crate::{blocked, causes, forecast, trace};

pub fn reports(analyses: Vec<Analysis>, options: &Options) -> Vec<Report> {
    let secrets = Secrets::new(analyses.iter().map(|analysis| (&analysis.plan, &analysis.declared)), options.masks);
    let is_alone = analyses.len() == 1;
    analyses.into_iter().map(|analysis| report(analysis, &secrets, options, is_alone)).collect()
}

fn report(analysis: Analysis, secrets: &Secrets, options: &Options, is_alone: bool) -> Report {
    let Analysis { mut plan, configuration, assignments, mut notices, base, var_files, .. } = analysis;
    let (mut findings, mut reach, mut definitions) = (Findings::default(), None, None);
    if options.explain {
        let inventory = Inventory::new(&plan);
        let (context, trusts_source) = (configuration.context(&inventory), configuration.is_trusted());
        let unknowns = trace::origins(&inventory, &assignments, secrets, context.root.has_source_code);
        let forecasts = forecast::forecast(context, &assignments, &unknowns, secrets, trusts_source);
        let causes = causes::analyse(context, &assignments, &unknowns, &forecasts, secrets);
        let case =
            Case { context, causes: &causes, forecasts: &forecasts, secrets, var_files: &var_files, trusts_source };
        let (blame, notice) = base.map(|base| blame::blame(&case, &base)).unwrap_or_default();
        notices.extend(notice);
        if let Some(question) = options.question {
            let of_edit = blame.as_ref().and_then(|blame| reach_of_edit(blame, question));
            reach = of_edit.or_else(|| Some(Answer::Reach { reach: blame::reach(&case, question)?, is_edit: false }));
            definitions = Some(Definitions::new(configuration.root(), context, secrets, &var_files));
        }
        let obstacles = blocked::find(context, secrets, trusts_source);
        findings = Findings { unknowns, forecasts, causes, blame, obstacles };
    }
    // The report is the largest thing that we build, so this makes room for it.
    drop(assignments);
    let mut report = report::build(&mut plan, secrets, findings, options);
    report.notices.extend(notices.into_iter().map(|notice| notice.map(|text| secrets.label(&text.into()))));
    report.answer = reach.or_else(|| answer(&report, options.question?, definitions?));
    if is_alone {
        // The process is about to end, which frees a large plan much faster.
        std::mem::forget(plan);
    }
    report
}

/// What the edit at `FILE:LINE` brings about, if there is one that does anything.
fn reach_of_edit(blame: &Blame, question: &str) -> Option<Answer> {
    let (file, line) =
        question.rsplit_once(':').and_then(|(file, line)| Some((join_dir(file, ""), line.parse().ok()?)))?;
    let at_line = blame.edits.iter().filter(|edit| *edit.file == *file && edit.line == line && edit.idle.is_none());
    let edit = at_line.min_by_key(|edit| edit.side == Side::Base)?;
    let is_its = |owner: &Owner| blame.edits_of(*owner).any(|(own, _)| std::ptr::eq(own, edit));
    let mut owners: Vec<Owner> = blame.verdicts.keys().copied().filter(is_its).collect();
    owners.sort();
    Some(Answer::Reach { reach: Reach { locations: vec![Location { file, line }], owners }, is_edit: true })
}

fn answer(report: &Report, question: &str, mut definitions: Definitions) -> Option<Answer> {
    let mut subjects = report.subjects(question).ok()?;
    if let [subject] = &mut subjects[..]
        && !report.unknowns_of(subject.owner).iter().any(|unknown| subject.path.starts_with(&unknown.path))
    {
        subject.definitions = match subject.owner {
            Owner::Output(at) => definitions.of_output(&report.outputs[at].name, &subject.path),
            _ if subject.path.is_empty() => Vec::new(),
            _ => Instance::parse(&subject.address)
                .map(|(instance, _)| definitions.of_resource(&instance, &subject.path))
                .unwrap_or_default(),
        };
    }
    Some(Answer::Subjects(subjects))
}
