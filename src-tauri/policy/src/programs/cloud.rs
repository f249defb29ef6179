//! Clients of clouds, clusters and hosting services. There, whatever is not known to read is asked about.

mod verbs;

use drover_protocol::Risk;

use super::{Programs, network};
use crate::{
    call::Call,
    paths::Touch,
    text::{DOWNLOAD, among, has_gap, name_words},
};

pub const PROGRAMS: Programs = &[
    (
        "aws gcloud az gsutil s3cmd azcopy rclone mc doctl hcloud linode-cli oci ibmcloud scw openstack eksctl \
      vault consul nomad argocd flux velero istioctl stripe twilio sentry-cli huggingface-cli hf jira tea \
      databricks neonctl pscale turso atlas fastly circleci buildkite-agent kaggle auth0",
        |call| client(call, Risk::RemoteChange),
    ),
    (
        "vercel vc netlify ntl fly flyctl heroku railway firebase wrangler serverless sls sam cdk cdktf pulumi amplify \
      eb copilot sst kamal dokku render eas azd skaffold helmfile kustomize supabase convex modal",
        hosting,
    ),
    ("kubectl oc k", kubectl),
    ("helm", |call| {
        call.flag_on("install, upgrade, uninstall, delete, del, un, rollback", Risk::Deploy);
        call.flag_on("push, cm-push", Risk::Publish);
    }),
    ("terraform tofu terragrunt", |call| {
        let changes = "apply, destroy, import, taint, untaint, force-unlock, state rm|mv|push|replace-provider, \
            workspace delete, run-all|run apply|destroy, apply-all, destroy-all";
        let verb = call.words.iter().find(|word| !word.starts_with('-'));
        if !call.has_word("-help -h") && !verb.is_some_and(|verb| among(verb, "plan validate fmt")) {
            call.flag_on(changes, Risk::Deploy);
            if verb.is_some_and(|verb| has_gap(verb)) || call.has_word("-migrate-state -force-copy") {
                call.flag(Risk::Deploy);
            }
        }
    }),
    ("ansible ansible-playbook ansible-pull", |call| {
        if !call.has_word(
            "--check -C --syntax-check --list-tasks --list-hosts --list-tags ping setup -h --help --version",
        ) {
            call.flag(Risk::Deploy);
        }
    }),
    ("packer", |call| call.flag_on("build", Risk::Deploy)),
    ("surge cap fab dep", |call| {
        if !call.has_word("-T -l --list list sync copy add init open run ensure") {
            call.flag_unless_rehearsed(Risk::Deploy);
        }
    }),
    ("gh glab", forge),
];

const VALUED: &str = "--profile --region --project --output -o --query --format --zone -n --namespace -g \
    --resource-group --name -a --app -R --repo --context --endpoint-url --subscription --env -e --stack -s --stage \
    --exclude --include --acl --cache-control --content-type --config -c --token --scope --tenant";

fn client(call: &mut Call, risk: Risk) {
    let args = call.args(VALUED);
    let stand_in =
        args.value("--endpoint-url").or(call.shell.get("AWS_ENDPOINT_URL")).is_some_and(network::is_local);
    if args.operands.is_empty() || stand_in || call.is_rehearsal() || args.has("-h") {
        return;
    }
    call.prints(DOWNLOAD);
    if let Some(at) = args.operands.iter().take(2).position(|word| among(word, "cp sync rsync copy")) {
        let to = args.from(at + 2).last().map_or("", String::as_str);
        if !to.is_empty() && !to.contains(':') && !has_gap(to) && call.name != "mc" && call.name != "argocd" {
            return call.touch(to, Touch::Overwrite);
        }
    }
    if !verbs::only_reads(call.name, call.words, VALUED) {
        call.flag(risk);
    }
}

fn hosting(call: &mut Call) {
    let args = call.args(VALUED);
    let bare_deploys =
        among(call.name, "vercel vc") && !args.has("-v -h") && args.at(0).chars().all(|c| c == '.');
    let is_local = among(call.name, "supabase kustomize")
        && call.after("start, stop, migration new|up, edit, functions serve|new").is_some()
        || call
            .after("link, offline, codegen, invoke local, config, env")
            .is_some_and(|rest| rest.is_empty() || call.has_word("local offline"))
        || args.has("--local") && call.name == "wrangler";
    if bare_deploys || call.after("deploy").is_some() {
        call.flag_unless_rehearsed(Risk::Deploy);
    } else if call.name == "eas" && args.at(0) == "build" && args.has("--auto-submit") {
        call.flag(Risk::Publish);
    } else if !(is_local
        || args.operands.len() == 1 && among(args.at(0), "ps apps secrets domains addons stack"))
    {
        client(call, Risk::Deploy);
    }
}

fn kubectl(call: &mut Call) {
    let reads = "get, describe, logs, top, explain, version, cluster-info, api-resources, api-versions, diff, events, \
        wait, port-forward, proxy, kustomize, completion, status, whoami, auth can-i|whoami, rollout status|history, \
        config view|current-context|get-contexts|get-clusters|get-users, help, options, plugin list, krew list|search|info, \
        apply view-last-applied";
    let args =
        call.args("-n --namespace --context --kubeconfig -c --container -s --server --cluster --user --as");
    call.prints(DOWNLOAD);
    match args.at(0) {
        "exec" => call.remotely(|call| call.starts(args.from(2))),
        "cp" if !args.at(2).contains(':') => call.touch(args.at(2), Touch::Overwrite),
        verb if verb.is_empty() || args.has("-h") || call.after(reads).is_some() => {}
        "config" => call.flag(Risk::OutsideFolder),
        _ => call.flag_unless_rehearsed(Risk::Deploy),
    }
}

fn forge(call: &mut Call) {
    let args = call
        .args("-R --repo -X --method -f -F --field --raw-field -H --header -q --jq --input -t --template");
    call.prints(DOWNLOAD);
    if args.at(0) == "api" {
        let fields: Vec<_> = args.values("-f -F --field --raw-field").collect();
        let is_query =
            args.at(1) == "graphql" && network::is_query(&fields.join(" ")) && !args.has("--input");
        let changes = match args.value("-X --method") {
            Some(method) => network::method_changes(method),
            None => !fields.is_empty() || args.has("--input"),
        };
        if changes && !is_query {
            call.flag_unless_rehearsed(Risk::RemoteChange);
        }
    } else if call.after("release create|upload|edit|delete, gist create").is_some() {
        call.flag_unless_rehearsed(Risk::Publish);
    } else {
        let reads = "list ls view status diff checks checkout co clone download watch get token trace lint set-default verify \
            logs check search browse trusted";
        // Some things have a level of their own, as in `repo deploy-key list`.
        let is_nested = among(args.at(1), "deploy-key autolink gitignore license ports");
        let verb = name_words(args.at(if is_nested { 2 } else { 1 }));
        let only_reads = verb.is_empty() && is_nested && args.operands.len() == 2
            || among(args.at(1), reads)
            || verb.first().is_some_and(|first| among(first, reads))
            || verb.last().is_some_and(|last| last == "list");
        let is_local = among(args.at(0), "search status browse help version completion co")
            || args.operands.len() < 2 && !has_gap(args.at(0));
        if !is_local && !only_reads {
            call.flag_unless_rehearsed(Risk::RemoteChange);
        }
    }
}
